// Kernels that are found by name, and whose arguments are checked when they are launched.
#pragma once

#include <weft/host/occupancy.hpp>
#include <weft/kernel/small_float.hpp>

#include <string>

namespace weft {
namespace detail {

template <class T> constexpr abi::number number_of() {
  if constexpr (std::is_enum_v<T>) return number_of<std::underlying_type_t<T>>();
  if (std::is_same_v<T, bool>) return abi::number::boolean;
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? abi::number::signed_integer : abi::number::unsigned_integer;
  if (std::is_floating_point_v<T> || std::is_same_v<T, half>) return abi::number::floating;
  return std::is_same_v<T, bfloat16> ? abi::number::brain_floating : abi::number::none;
}

template <class T> constexpr abi::type described(abi::form form) {
  if constexpr (std::is_void_v<T>) {
    return {form, abi::number::none, std::is_const_v<T>, 0};
  } else {
    return {form, number_of<std::remove_cv_t<T>>(), std::is_const_v<T>, sizeof(T)};
  }
}

template <class T> inline constexpr abi::type type_of = described<T>(abi::form::value);
template <class T> inline constexpr abi::type type_of<T*> = described<T>(abi::form::pointer);
template <class T> inline constexpr abi::type type_of<std::span<T>> = described<T>(abi::form::span);

template <class Argument> abi::argument argument_of(Argument&& given) {
  using T = std::remove_cvref_t<Argument>;
  static_assert(!host_container<Argument> || device_copyable<T>,
                "weft: this argument's elements are in host memory; copy them to a weft::buffer and pass that");
  if constexpr (any_buffer<T>) {
    return argument_of(given.span());
  } else if constexpr (std::is_null_pointer_v<T>) {
    return {type_of<void*>, nullptr, 0};
  } else if constexpr (std::is_pointer_v<T>) {
    return {type_of<T>, given, 0};
  } else if constexpr (type_of<T>.form == abi::form::span) {
    return {type_of<T>, given.data(), given.size()};
  } else {
    static_assert(host_container<Argument> || device_copyable<T>,
                  "weft: a kernel's argument must be copyable as bytes");
    return {type_of<T>, std::addressof(given), 0};
  }
}

}  // namespace detail

/// A kernel from a `module` or from `foreign_kernel`, which `queue::launch` runs. It is a copyable handle that stays
/// valid until the process ends.
class loaded_kernel {
 public:
  /// Returns the kernel's name.
  std::string name() const { return detail::abi::name_of(code_); }

  /// Two handles are equal if they refer to the same kernel.
  friend bool operator==(const loaded_kernel&, const loaded_kernel&) = default;

 private:
  friend class queue;
  friend struct detail::access;
  friend occupancy occupancy_of(const queue& q, const grid& launch_grid, const loaded_kernel& kernel);

  explicit loaded_kernel(detail::abi::kernel* code) noexcept : code_(code) {}

  template <class... Arguments> void launch(const queue& q, const grid& launch_grid, Arguments&&... arguments) const {
    const std::array<detail::abi::argument, sizeof...(Arguments)> all{detail::argument_of(arguments)...};
    const detail::abi::launch_shape asked = detail::launch_shape_of(launch_grid);
    detail::check(detail::abi::launch_by_name(detail::handle_of(q), code_, &asked, all.data(), all.size()));
  }

  detail::abi::kernel* code_;
};

/// Returns how a launch of a loaded kernel on this grid would fill the queue's device, without running it.
inline occupancy occupancy_of(const queue& q, const grid& launch_grid, const loaded_kernel& kernel) {
  const detail::abi::launch_shape asked = detail::launch_shape_of(launch_grid);
  occupancy found{};
  detail::check(detail::abi::occupancy_of(detail::handle_of(q), kernel.code_, &asked, &found));
  return found;
}

}  // namespace weft
