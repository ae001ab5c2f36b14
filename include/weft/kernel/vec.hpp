// Short vectors, aligned so that a device loads and stores them whole.
#pragma once

#include <weft/kernel/float_bits.hpp>
#include <weft/kernel/reflection.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace weft {

/// Returns the alignment of a `vec` of `count` elements: the largest power of two that divides its size, up to the 16
/// bytes of a GPU's widest access, and at least that of `T`.
template <class T> constexpr std::size_t vec_alignment(std::size_t count) {
  const std::size_t bytes = sizeof(T) * count | 16, lowest_bit = bytes & (0 - bytes);
  return lowest_bit > alignof(T) ? lowest_bit : alignof(T);
}

/// A short vector: an aggregate of `N` elements with no padding. Arithmetic, bitwise and shift operators apply to each
/// element, and take a scalar on either side.
template <class T, std::size_t N> struct alignas(vec_alignment<T>(N)) vec {
  /// The type of an element.
  using value_type = T;

  /// Returns the vector whose element `i` is `make(i)`.
  template <class Make> static constexpr vec generate(Make make) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return vec{static_cast<T>(make(I))...};
    }(std::make_index_sequence<N>{});
  }
  /// Returns a vector with `value` in every element.
  static constexpr vec splat(T value) {
    return generate([value](std::size_t) { return value; });
  }

  /// Loads a vector from an address that is aligned for a `vec`, as the start of a buffer is.
  static vec load(const T* from) { return *reinterpret_cast<const vec*>(from); }
  /// Stores the vector at an address that is aligned for a `vec`, as the start of a buffer is.
  void store(T* to) const { *reinterpret_cast<vec*>(to) = *this; }

  /// Returns the number of elements.
  static constexpr std::size_t size() { return N; }
  /// Returns element `i`.
  constexpr T& operator[](std::size_t i) { return elements[i]; }
  constexpr const T& operator[](std::size_t i) const { return elements[i]; }
  /// Returns a pointer to the first element.
  constexpr T* begin() { return elements; }
  /// Returns a pointer past the last element.
  constexpr T* end() { return elements + N; }
  /// Returns a const pointer to the first element.
  constexpr const T* begin() const { return elements; }
  /// Returns a const pointer past the last element.
  constexpr const T* end() const { return elements + N; }
  /// Returns element `I`, so that structured bindings work.
  template <std::size_t I> constexpr T& get() & { return elements[I]; }
  template <std::size_t I> constexpr const T& get() const& { return elements[I]; }
  template <std::size_t I> constexpr T&& get() && { return std::move(elements[I]); }

  /// Returns the vector of the results of `function(element)`.
  template <class Function> constexpr auto map(Function function) const {
    using result = std::remove_cvref_t<decltype(function(elements[0]))>;
    return vec<result, N>::generate([&](std::size_t i) { return function(elements[i]); });
  }
  /// Returns the vector with each element converted to `U`.
  template <class U> constexpr vec<U, N> cast() const {
    return vec<U, N>::generate([this](std::size_t i) { return elements[i]; });
  }
  /// Returns the sum of the elements, added in order.
  constexpr T sum() const {
    return [this]<std::size_t... I>(std::index_sequence<I...>) {
      WEFT_ORDERED_MATH
      return static_cast<T>((... + elements[I]));
    }(std::make_index_sequence<N>{});
  }

  /// Returns the dot product of two vectors.
  friend constexpr T dot(const vec& a, const vec& b) { return (a * b).sum(); }
  /// Two vectors are equal if all their elements are.
  friend constexpr bool operator==(const vec&, const vec&) = default;
  /// Returns the vector with each element negated.
  constexpr vec operator-() const {
    return generate([this](std::size_t i) { return -elements[i]; });
  }
  /// Returns the vector with the bits of each element inverted.
  constexpr vec operator~() const {
    return generate([this](std::size_t i) { return ~elements[i]; });
  }

#define WEFT_ELEMENTWISE(op)                                                           \
  friend constexpr vec operator op(const vec& a, const vec& b) {                       \
    return generate([&](std::size_t i) { return a[i] op b[i]; });                      \
  }                                                                                    \
  friend constexpr vec operator op(const vec& a, T b) { return a op splat(b); }        \
  friend constexpr vec operator op(T a, const vec& b) { return splat(a) op b; }        \
  constexpr vec& operator op## = (const vec& other) { return *this = *this op other; } \
  constexpr vec& operator op## = (T other) { return *this = *this op other; }

  /// Adds element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(+)
  /// Subtracts element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(-)
  /// Multiplies element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(*)
  /// Divides element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(/)
  /// Takes the remainder element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(%)
  /// Takes the bitwise and element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(&)
  /// Takes the bitwise or element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(|)
  /// Takes the bitwise exclusive or element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(^)
  /// Shifts left element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(<<)
  /// Shifts right element by element. Either operand may be a scalar.
  WEFT_ELEMENTWISE(>>)
#undef WEFT_ELEMENTWISE

  /// The elements of the vector.
  T elements[N];
};

/// Deduces the element type and the size from a list of elements.
template <class T, class... Rest> vec(T, Rest...) -> vec<T, 1 + sizeof...(Rest)>;

/// Reinterprets a span of elements as a span of vectors of `N`. The span must be aligned for the vector and hold a
/// whole number of vectors, which is checked on the host and on `check`.
template <std::size_t N, class T, std::size_t Extent> auto as_vectors(std::span<T, Extent> elements) {
  using plain = vec<std::remove_const_t<T>, N>;
  using vector = std::conditional_t<std::is_const_v<T>, const plain, plain>;
  if (detail::checks_arguments()) {
    if (reinterpret_cast<std::uintptr_t>(elements.data()) % alignof(vector) != 0)
      detail::builtin::fail("weft::as_vectors needs a span that is aligned for the vector", nullptr);
    if (elements.size() % N != 0)
      detail::builtin::fail("weft::as_vectors needs a span whose size is a multiple of the vector's", nullptr);
  }
  return std::span(reinterpret_cast<vector*>(elements.data()), elements.size() / N);
}

}  // namespace weft

// NOLINTBEGIN(bugprone-std-namespace-modification): these are specialisations for Weft's own types
/// Gives structured bindings the number of elements of a `vec`.
template <class T, std::size_t N> struct std::tuple_size<weft::vec<T, N>> : integral_constant<std::size_t, N> {};

/// Gives structured bindings the element type of a `vec`.
template <std::size_t I, class T, std::size_t N> struct std::tuple_element<I, weft::vec<T, N>> : type_identity<T> {};
// NOLINTEND(bugprone-std-namespace-modification)
