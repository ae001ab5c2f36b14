// What counts as an element, a buffer and a range.
#pragma once

#include <iterator>
#include <new>
#include <span>
#include <tuple>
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

template <class Allocator> inline constexpr bool is_unified_allocator = false;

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

/// What an algorithm takes: a buffer, a `view` with one dimension, or any sized random-access range.
template <class Range>
concept any_range =
    contiguous_storage<Range> || (any_view<std::remove_cvref_t<Range>> && std::remove_cvref_t<Range>::rank() == 1) ||
    (std::ranges::random_access_range<Range&> && std::ranges::sized_range<Range&>);

namespace detail {

/// A contiguous container, as opposed to a buffer or to a view of elements that something else owns.
template <class T>
concept container =
    contiguous_storage<T> && !any_buffer<T> && !std::ranges::enable_borrowed_range<std::remove_cvref_t<T>>;

/// An allocator whose memory a kernel may be able to reach. A launch finds out whether it can.
template <class Allocator>
concept may_be_unified =
#ifdef WEFT_STDPAR
    std::is_class_v<Allocator>;
#else
    is_unified_allocator<Allocator> || requires(Allocator polymorphic) { polymorphic.resource(); };
#endif

/// A container whose elements are sure to be out of a kernel's reach.
template <class T>
concept host_container =
    container<T> && !requires { requires may_be_unified<typename std::remove_cvref_t<T>::allocator_type>; };

/// Turns a reference, or a tuple of references, into the type that holds a copy.
template <class T> struct without_references : std::type_identity<T> {};
template <class T> using copy_of = without_references<std::remove_cvref_t<T>>::type;
template <class... T>
  requires((std::is_reference_v<T> || !std::is_same_v<std::remove_cv_t<T>, copy_of<T>>) || ...)
struct without_references<std::tuple<T...>> : std::type_identity<std::tuple<copy_of<T>...>> {};
template <class A, class B>
  requires(std::is_reference_v<A> || std::is_reference_v<B>)
struct without_references<std::pair<A, B>> : std::type_identity<std::pair<copy_of<A>, copy_of<B>>> {};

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

namespace detail {

template <class Range> constexpr auto find_value_type() {
  if constexpr (contiguous_storage<Range>) {
    return std::remove_const<element_type_of<Range>>{};
  } else if constexpr (any_view<std::remove_cvref_t<Range>>) {
    return std::type_identity<typename std::remove_cvref_t<Range>::value_type>{};
  } else {
    return without_references<std::ranges::range_value_t<Range&>>{};
  }
}

}  // namespace detail

/// The type of the elements of a buffer or range, without const.
template <any_range Range> using value_type_of = decltype(detail::find_value_type<Range>())::type;

/// Contiguous storage whose elements can be used as `T` and outlive the expression, which rules out a temporary
/// container.
template <class Range, class T>
concept borrowable_as =
    contiguous_storage<Range> && std::is_convertible_v<element_type_of<Range> (*)[], T (*)[]> &&
    (std::is_lvalue_reference_v<Range> || std::ranges::enable_borrowed_range<std::remove_cv_t<Range>>);

}  // namespace weft
