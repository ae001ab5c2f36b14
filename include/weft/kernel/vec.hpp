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

/// The largest power of two that divides the size, up to the widest access that GPUs have.
template <class T> constexpr std::size_t vec_alignment(std::size_t count) {
  const std::size_t bytes = sizeof(T) * count | 16, lowest_bit = bytes & (0 - bytes);
  return lowest_bit > alignof(T) ? lowest_bit : alignof(T);
}

/// An aggregate of `N` elements with no padding. Operators apply to each element, and take a scalar on either side.
template <class T, std::size_t N> struct alignas(vec_alignment<T>(N)) vec {
  using value_type = T;

  /// Element `i` is `make(i)`.
  template <class Make> static constexpr vec generate(Make make) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return vec{static_cast<T>(make(I))...};
    }(std::make_index_sequence<N>{});
  }
  static constexpr vec splat(T value) {
    return generate([value](std::size_t) { return value; });
  }

  /// These two need an address that is aligned for a `vec`, as a buffer's start is.
  static vec load(const T* from) { return *reinterpret_cast<const vec*>(from); }
  void store(T* to) const { *reinterpret_cast<vec*>(to) = *this; }

  static constexpr std::size_t size() { return N; }
  constexpr T& operator[](std::size_t i) { return elements[i]; }
  constexpr const T& operator[](std::size_t i) const { return elements[i]; }
  constexpr T* begin() { return elements; }
  constexpr T* end() { return elements + N; }
  constexpr const T* begin() const { return elements; }
  constexpr const T* end() const { return elements + N; }
  /// For structured bindings.
  template <std::size_t I> constexpr T& get() & { return elements[I]; }
  template <std::size_t I> constexpr const T& get() const& { return elements[I]; }
  template <std::size_t I> constexpr T&& get() && { return std::move(elements[I]); }

  /// The results of `function(element)`.
  template <class Function> constexpr auto map(Function function) const {
    using result = std::remove_cvref_t<decltype(function(elements[0]))>;
    return vec<result, N>::generate([&](std::size_t i) { return function(elements[i]); });
  }
  template <class U> constexpr vec<U, N> cast() const {
    return vec<U, N>::generate([this](std::size_t i) { return elements[i]; });
  }
  /// The elements added in order.
  constexpr T sum() const {
    return [this]<std::size_t... I>(std::index_sequence<I...>) {
      WEFT_ORDERED_MATH
      return static_cast<T>((... + elements[I]));
    }(std::make_index_sequence<N>{});
  }

  friend constexpr T dot(const vec& a, const vec& b) { return (a * b).sum(); }
  friend constexpr bool operator==(const vec&, const vec&) = default;
  constexpr vec operator-() const {
    return generate([this](std::size_t i) { return -elements[i]; });
  }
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

  WEFT_ELEMENTWISE(+)
  WEFT_ELEMENTWISE(-)
  WEFT_ELEMENTWISE(*)
  WEFT_ELEMENTWISE(/)
  WEFT_ELEMENTWISE(%)
  WEFT_ELEMENTWISE(&)
  WEFT_ELEMENTWISE(|)
  WEFT_ELEMENTWISE(^)
  WEFT_ELEMENTWISE(<<)
  WEFT_ELEMENTWISE(>>)
#undef WEFT_ELEMENTWISE

  T elements[N];
};

template <class T, class... Rest> vec(T, Rest...) -> vec<T, 1 + sizeof...(Rest)>;

/// The same memory as vectors. On the host and on `check`, fails unless it is aligned and has whole vectors.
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
template <class T, std::size_t N> struct std::tuple_size<weft::vec<T, N>> : integral_constant<std::size_t, N> {};

template <std::size_t I, class T, std::size_t N> struct std::tuple_element<I, weft::vec<T, N>> : type_identity<T> {};
// NOLINTEND(bugprone-std-namespace-modification)
