// What counts as an element, a buffer and a range.
#pragma once

#include <iterator>
#include <new>
#include <span>
#include <type_traits>

namespace weft {

template <class T> class buffer;

/// Whether a type may be copied to a device as bytes, whatever its copy constructor and destructor do. Specialise it as
/// true for a type where that is right, but where the compiler cannot prove that they only copy and do nothing.
template <class T> inline constexpr bool copyable_as_bytes = false;

namespace detail {

/// Each instance asks Weft's plugin to prove that copying a `T` only copies its bytes, and that destroying one does
/// nothing. The plugin does so with the three functions below.
#ifdef __clang__
template <class T> inline constexpr bool awaits_copy_proof = true;
#else
template <class T> inline constexpr bool awaits_copy_proof = false;
#endif
template <class T> constexpr bool is_declared_copyable() { return copyable_as_bytes<T>; }
template <class T> void copy_probe(void* to, const T* from) { ::new (to) T(*from); }
template <class T> void destroy_probe(T* object) { object->T::~T(); }

template <class T>
concept copyable_object =
    (std::is_trivially_destructible_v<T> && std::is_trivially_copy_constructible_v<T>) || copyable_as_bytes<T> ||
    (std::is_copy_constructible_v<T> && !requires { typename T::allocator_type; } && awaits_copy_proof<T>);

/// A type that may be copied to a device as bytes. Use it only in a `static_assert`: if the plugin's proof fails, that
/// is an error of its own.
template <class T>
concept device_copyable = copyable_object<std::remove_cv_t<std::remove_all_extents_t<T>>>;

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
