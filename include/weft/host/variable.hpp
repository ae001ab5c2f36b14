// Variables that kernels name directly, and that need not be passed to them.
//
//     weft::constant_variable<float[16]> weights;
//     weft::global_variable<int> calls = 0;
//
//     weights.write(q, host_weights);
//     q.for_each(n, [=](std::size_t i) { out[i] = weights[i % 16]; weft::atomic_add(*calls, 1); });
//     const int total = calls.read(q);
//
// Each one must be a variable of its own with static storage duration, and not a member or an element of another
// object.
#pragma once

#include <weft/host/queue.hpp>
#include <weft/kernel/builtins.hpp>
#include <weft/kernel/pointer.hpp>

#include <array>
#include <bit>
#include <span>
#include <type_traits>

namespace weft {

/// The operators through which kernels use a `global_variable`, `constant_variable` or `shared_variable`.
template <class Variable, class T, space Space> struct variable_access {
  /// The type of the value, which is const for a `constant_variable`.
  using element_type = std::conditional_t<Space == space::constant, const T, T>;

  /// Returns the variable's value. Only a kernel may call it.
  element_type& operator*() const {
    return *static_cast<element_type*>(
        detail::builtin::variable(this, sizeof(Variable), sizeof(T), alignof(T), static_cast<std::uint32_t>(Space)));
  }
  /// Accesses a member of the variable's value. Only a kernel may call it.
  element_type* operator->() const { return &**this; }
  /// Returns an element of a variable that is an array. Only a kernel may call it.
  template <class Index> decltype(auto) operator[](Index index) const { return (**this)[index]; }

 private:
  // This base passes its own address to the builtin, so it must lie at the start of the variable.
  friend Variable;
  variable_access() = default;
};

/// The class behind `global_variable` and `constant_variable`. Each device has its own copy of the value, which starts
/// as the initial value and lasts until the process ends.
template <class T, space Space> class device_variable : public variable_access<device_variable<T, Space>, T, Space> {
  static_assert(detail::device_copyable<T> && !std::is_const_v<T>,
                "weft: a variable's type must be copyable as bytes, and not const");
  static_assert(alignof(T) <= detail::abi::buffer_alignment, "weft: a variable's alignment is at most 256 bytes");

  /// The element type if `T` is an array, and otherwise `T`.
  using item = std::remove_extent_t<T>;
  static constexpr std::size_t items = std::is_array_v<T> ? std::extent_v<T> : 1;

 public:
  /// The type in which the host reads and writes the value: `T`, with `std::array` in place of a built-in array.
  using value_type = std::conditional_t<std::is_array_v<T>, std::array<item, items>, T>;

  /// Creates a variable whose initial value is value-initialised, so that numbers are 0.
  constexpr device_variable() : initial_() {}
  /// Creates a variable with an initial value. The variable itself cannot be copied.
  constexpr device_variable(const value_type& initial) : initial_(initial) {}
  device_variable(const device_variable&) = delete;
  device_variable& operator=(const device_variable&) = delete;

  /// Returns the device addresses of the value on the queue's device, for `copy` and `fill`. The span holds one `T`, or
  /// the elements of an array.
  std::span<item> span(const queue& q) const {
    void* address = nullptr;
    detail::check(detail::abi::variable_address(q.device().handle_, &initial_, sizeof(T), &address));
    return {static_cast<item*>(address), items};
  }

  /// Writes the value on the queue's device, in the queue's order. It has finished with its argument when it returns.
  void write(const queue& q, const value_type& value) const { q.copy(bytes_of(value), bytes_on(q)); }
  void write(const queue& q, std::span<const item> values) const
    requires std::is_array_v<T>
  {
    q.copy(values, span(q));
  }
  /// Waits for the queue, and returns the value on its device.
  value_type read(const queue& q) const {
    value_type value = initial_;
    q.copy(bytes_on(q), std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

 private:
  static std::span<const std::byte> bytes_of(const value_type& value) { return std::as_bytes(std::span(&value, 1)); }
  std::span<std::byte> bytes_on(const queue& q) const { return std::as_writable_bytes(span(q)); }

  value_type initial_;
  [[maybe_unused]] mutable void* state_ = nullptr;  ///< The runtime's state, which it expects to find after the value.
};

/// A variable in device memory. Kernels read and write it through `*`, `->` and `[]`, and the host does so through a
/// queue.
template <class T> using global_variable = device_variable<T, space::global>;

/// A variable in device memory that kernels can only read, which may be faster. The host writes it through a queue.
template <class T> using constant_variable = device_variable<T, space::constant>;

/// An uninitialised variable in shared memory, of which each group has its own. It works like `weft::shared<T>()`, but
/// has a name that any function can use.
template <class T> class shared_variable : public variable_access<shared_variable<T>, T, space::shared> {
  static_assert(std::is_trivially_destructible_v<T>, "weft: a shared object must be trivially destructible");
  static_assert(alignof(T) <= 1024, "weft: a shared object's alignment is at most 1024 bytes");

 public:
  /// Creates the variable, which cannot be copied.
  constexpr shared_variable() = default;
  shared_variable(const shared_variable&) = delete;
  shared_variable& operator=(const shared_variable&) = delete;

 private:
  [[maybe_unused]] mutable char identity_ = 0;  ///< Keeps compilers from merging two variables.
};

}  // namespace weft
