// What counts as an element, a buffer and a range.
#pragma once

#include <iterator>
#include <span>
#include <type_traits>

namespace weft {

template <class T> class buffer;

/// Specialise this for a type that declares a copy constructor which only copies its bytes, as Eigen's do. It can
/// then be an element, a kernel's parameter and the value of a collective.
template <class T> inline constexpr bool copyable_as_bytes = false;

namespace detail {

/// What may be copied to a device as bytes. Unlike "trivially copyable", it admits pairs and tuples.
template <class T>
concept device_copyable =
    std::is_trivially_destructible_v<T> && (std::is_trivially_copy_constructible_v<std::remove_all_extents_t<T>> ||
                                            copyable_as_bytes<std::remove_cv_t<std::remove_all_extents_t<T>>>);

template <class T> inline constexpr bool is_buffer = false;
template <class T> inline constexpr bool is_buffer<buffer<T>> = true;

template <class Range>
concept any_buffer = is_buffer<std::remove_cvref_t<Range>>;

/// A buffer, or anything contiguous on the host or on a device.
template <class Range>
concept contiguous = any_buffer<Range> || requires(Range& range) { std::span(range); };

template <class T> inline constexpr bool is_view = false;

template <class View>
concept any_view = is_view<View>;

template <contiguous Range> constexpr auto span_of(Range& range) {
  if constexpr (any_buffer<Range>) {
    return range.span();
  } else {
    const std::span view(range);
    return std::span<typename decltype(view)::element_type>(view);
  }
}

/// Const if the range's elements are.
template <class Range> using element_of = decltype(span_of(std::declval<Range&>()))::element_type;

template <class Range> using value_of = std::remove_const_t<element_of<Range>>;

/// A range whose elements can be used as `T`, and outlive the expression.
template <class Range, class T>
concept lends = contiguous<Range> && std::is_convertible_v<element_of<Range> (*)[], T (*)[]> &&
                (std::is_lvalue_reference_v<Range> || std::ranges::enable_borrowed_range<std::remove_cv_t<Range>>);

}  // namespace detail
}  // namespace weft
