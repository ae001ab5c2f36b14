// What counts as an element, a buffer and a range.
#pragma once

#include <iterator>
#include <span>
#include <type_traits>

namespace weft {

template <class T> class buffer;

/// Whether a type may be copied as bytes although it declares a copy constructor, as Eigen's types do. Specialise it as
/// true to use such a type as an element, a kernel's parameter or the value of a collective.
template <class T> inline constexpr bool copyable_as_bytes = false;

namespace detail {

/// A type that may be copied to a device as bytes. Unlike "trivially copyable", it admits pairs and tuples.
template <class T>
concept device_copyable =
    std::is_trivially_destructible_v<T> && (std::is_trivially_copy_constructible_v<std::remove_all_extents_t<T>> ||
                                            copyable_as_bytes<std::remove_cv_t<std::remove_all_extents_t<T>>>);

template <class T> inline constexpr bool is_buffer = false;
template <class T> inline constexpr bool is_buffer<buffer<T>> = true;

template <class T> inline constexpr bool is_view = false;

}  // namespace detail

/// A `buffer`, `unified_buffer` or `adopted_buffer`, or a reference to one.
template <class Range>
concept any_buffer = detail::is_buffer<std::remove_cvref_t<Range>>;

/// A `view` or `strided_view` of any element type and rank.
template <class View>
concept any_view = detail::is_view<View>;

/// A buffer, or any contiguous range on the host or on a device, such as a `std::vector` or a `std::span`.
template <class Range>
concept contiguous_storage = any_buffer<Range> || requires(Range& range) { std::span(range); };

namespace detail {

template <contiguous_storage Range> constexpr auto span_of(Range& range) {
  if constexpr (any_buffer<Range>) {
    return range.span();
  } else {
    const std::span view(range);
    return std::span<typename decltype(view)::element_type>(view);
  }
}

}  // namespace detail

/// The type of the elements of a buffer or contiguous range. It is const if the elements are.
template <class Range> using element_type_of = decltype(detail::span_of(std::declval<Range&>()))::element_type;

/// The type of the elements of a buffer or contiguous range, without const.
template <class Range> using value_type_of = std::remove_const_t<element_type_of<Range>>;

/// Contiguous storage whose elements can be used as `T` and outlive the expression, which rules out a temporary
/// container.
template <class Range, class T>
concept borrowable_as =
    contiguous_storage<Range> && std::is_convertible_v<element_type_of<Range> (*)[], T (*)[]> &&
    (std::is_lvalue_reference_v<Range> || std::ranges::enable_borrowed_range<std::remove_cv_t<Range>>);

}  // namespace weft
