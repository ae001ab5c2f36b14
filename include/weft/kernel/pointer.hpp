// Pointers that name their address space. Plain pointers work too, since the compiler infers their spaces.
#pragma once

#include <weft/kernel/builtins.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {

/// A pointer that promises that its address is in `Space`. A promise that is provably false is a compile error.
template <class T, space Space> class pointer {
 public:
  /// The type that the pointer points to, which is const in `space::constant`.
  using element_type = std::conditional_t<Space == space::constant, const T, T>;

  /// Creates a null pointer.
  pointer() = default;
  /// Wraps a plain pointer, which must point into `Space`.
  constexpr pointer(element_type* address) noexcept : address_(address) {}

  /// Converts from another `pointer`, by adding const or by changing the space to `space::generic`.
  template <class U, space From>
    requires(std::is_convertible_v<typename pointer<U, From>::element_type*, element_type*> &&
             (From == Space || Space == space::generic))
  pointer(pointer<U, From> other) noexcept : address_(other.get()) {}

  /// Returns the plain pointer, and tells the compiler its space.
  element_type* get() const noexcept {
    void* const untyped = const_cast<void*>(static_cast<const volatile void*>(address_));
    return static_cast<element_type*>(detail::builtin::in_space(untyped, static_cast<std::uint32_t>(Space)));
  }
  /// Returns the element that the pointer points to.
  element_type& operator*() const noexcept { return *get(); }
  /// Accesses a member of the element that the pointer points to.
  element_type* operator->() const noexcept { return get(); }
  /// Returns the element at an offset from the pointer.
  template <class Index> element_type& operator[](Index index) const noexcept { return get()[index]; }
  /// Returns whether the pointer is not null.
  constexpr explicit operator bool() const noexcept { return address_ != nullptr; }

  /// Moves the pointer forwards by `offset` elements.
  constexpr pointer& operator+=(std::ptrdiff_t offset) noexcept { return *this = address_ + offset; }
  /// Moves the pointer backwards by `offset` elements.
  constexpr pointer& operator-=(std::ptrdiff_t offset) noexcept { return *this = address_ - offset; }
  /// Moves the pointer to the next element.
  constexpr pointer& operator++() noexcept { return *this += 1; }
  /// Moves the pointer to the previous element.
  constexpr pointer& operator--() noexcept { return *this -= 1; }
  /// Moves the pointer to the next element, and returns its old value.
  constexpr pointer operator++(int) noexcept { return address_++; }
  /// Moves the pointer to the previous element, and returns its old value.
  constexpr pointer operator--(int) noexcept { return address_--; }
  /// Returns a pointer that is `offset` elements further on.
  friend constexpr pointer operator+(pointer base, std::ptrdiff_t offset) noexcept { return base += offset; }
  friend constexpr pointer operator+(std::ptrdiff_t offset, pointer base) noexcept { return base += offset; }
  /// Returns a pointer that is `offset` elements further back.
  friend constexpr pointer operator-(pointer base, std::ptrdiff_t offset) noexcept { return base -= offset; }
  /// Returns the number of elements between two pointers.
  friend constexpr std::ptrdiff_t operator-(pointer to, pointer from) noexcept { return to.address_ - from.address_; }
  /// Compares two pointers by their addresses.
  friend constexpr auto operator<=>(pointer, pointer) = default;

 private:
  element_type* address_ = nullptr;
};

/// A pointer into any address space.
template <class T> using generic_pointer = pointer<T, space::generic>;
/// A pointer into a buffer.
template <class T> using global_pointer = pointer<T, space::global>;
/// A pointer into the group's shared memory.
template <class T> using shared_pointer = pointer<T, space::shared>;
/// A pointer into memory that nothing writes while the kernel runs.
template <class T> using constant_pointer = pointer<T, space::constant>;
/// A pointer to a thread's own variables.
template <class T> using private_pointer = pointer<T, space::private_>;

}  // namespace weft
