// The standard's algorithms that treat each element by itself.
#pragma once

#include <weft/stdpar/offload.hpp>

// NOLINTBEGIN(bugprone-std-namespace-modification,performance-unnecessary-value-param): the standard's own signatures
namespace weft::detail::stdpar {

template <class It, class Size, class Function>
WEFT_OFFLOADS It for_each_n(policy /*unused*/, It first, Size size, Function function) {
  const size_t count = stdpar::count_of(size);
  stdpar::each(
      "for_each", count, [at = stdpar::writing(first), f = stdpar::hold(function)](auto i) { f(*at[i]); },
      [&] {
        It at = first;
        for (size_t i = 0; i < count; ++i, ++at) function(*at);
      },
      reach_of<Function>);
  return stdpar::advanced(first, count);
}

template <class It, class Function> WEFT_OFFLOADS void for_each(policy on, It first, It last, Function function) {
  stdpar::for_each_n(on, first, stdpar::count_of(first, last), std::move(function));
}

template <class In, class Out, class Function>
WEFT_OFFLOADS Out transform(policy /*unused*/, In first, In last, Out out, Function function) {
  return stdpar::write(
      "transform", stdpar::count_of(first, last), out,
      [in = stdpar::reading(first), f = stdpar::hold(function)](auto i) { return f(*in[i]); },
      [&] { return std::transform(first, last, out, std::ref(function)); }, reach_of<Function>);
}

template <class A, class B, class Out, class Function>
WEFT_OFFLOADS Out transform(policy /*unused*/, A first, A last, B second, Out out, Function function) {
  return stdpar::write(
      "transform", stdpar::count_of(first, last), out,
      [a = stdpar::reading(first), b = stdpar::reading(second), f = stdpar::hold(function)](auto i) {
        return f(*a[i], *b[i]);
      },
      [&] { return std::transform(first, last, second, out, std::ref(function)); }, reach_of<Function>);
}

/// Returns a function of no arguments that gives a value, of which a kernel takes a copy if it can.
template <class T> auto constant(const T& value) {
  if constexpr (plain<T>) {
    return [value]() -> const T& { return value; };
  } else {
    return [&value]() -> const T& { return value; };
  }
}

template <class Out, class Size, class T>
WEFT_OFFLOADS Out fill_n(policy /*unused*/, Out out, Size size, const T& value) {
  return stdpar::write(
      "fill", stdpar::count_of(size), out, [get = stdpar::constant(value)](auto) -> const T& { return get(); },
      [&] { return std::fill_n(out, size, value); });
}

template <class Out, class T> WEFT_OFFLOADS void fill(policy on, Out first, Out last, const T& value) {
  stdpar::fill_n(on, first, stdpar::count_of(first, last), value);
}

template <class Out, class Size, class Generator>
WEFT_OFFLOADS Out generate_n(policy /*unused*/, Out out, Size size, Generator generator) {
  // A generator that changes itself would give every thread its first value.
  using state =
      std::conditional_t<std::is_invocable_v<const Generator&> || std::is_empty_v<Generator>, bool, stays_on_host>;
  return stdpar::write(
      "generate", stdpar::count_of(size), out,
      [f = stdpar::hold(generator), mark = state()](auto) {
        static_cast<void>(mark);
        return f();
      },
      [&] { return std::generate_n(out, size, std::ref(generator)); });
}

template <class Out, class Generator> WEFT_OFFLOADS void generate(policy on, Out first, Out last, Generator generator) {
  stdpar::generate_n(on, first, stdpar::count_of(first, last), std::move(generator));
}

template <class It, class Test, class T>
WEFT_OFFLOADS void replace_if(policy /*unused*/, It first, It last, Test test, const T& value) {
  stdpar::each(
      "replace_if", stdpar::count_of(first, last),
      [at = stdpar::writing(first), f = stdpar::hold(test), get = stdpar::constant(value)](auto i) {
        if (f(*at[i])) *at[i] = get();
      },
      [&] { std::replace_if(first, last, std::ref(test), value); });
}

template <class T> auto equals(const T& value) {
  return [get = stdpar::constant(value)](const auto& element) -> bool { return element == get(); };
}

template <class It, class T>
WEFT_OFFLOADS void replace(policy on, It first, It last, const T& old_value, const T& value) {
  stdpar::replace_if(on, first, last, stdpar::equals(old_value), value);
}

template <class A, class B> WEFT_OFFLOADS B swap_ranges(policy /*unused*/, A first, A last, B second) {
  const size_t count = stdpar::count_of(first, last);
  stdpar::each(
      "swap_ranges", count,
      [a = stdpar::writing(first), b = stdpar::writing(second)](auto i) { std::iter_swap(a[i], b[i]); },
      [&] { std::swap_ranges(first, last, second); });
  return stdpar::advanced(second, count);
}

template <class It> WEFT_OFFLOADS void reverse(policy /*unused*/, It first, It last) {
  const size_t count = stdpar::count_of(first, last);
  stdpar::each(
      "reverse", count / 2, [at = stdpar::writing(first), count](auto i) { std::iter_swap(at[i], at[count - 1 - i]); },
      [&] { std::reverse(first, last); });
}

template <class It> WEFT_OFFLOADS It rotate(policy on, It first, It middle, It last) {
  if constexpr (random_access<It>) {
    if (first == middle || middle == last) return first == middle ? last : first;
    stdpar::reverse(on, first, middle);
    stdpar::reverse(on, middle, last);
    stdpar::reverse(on, first, last);
    return stdpar::advanced(first, stdpar::count_of(middle, last));
  } else {
    return std::rotate(first, middle, last);
  }
}

template <class In, class Out, class Op = std::minus<>>
WEFT_OFFLOADS Out adjacent_difference(policy /*unused*/, In first, In last, Out out, Op op = {}) {
  const size_t count = stdpar::count_of(first, last);
  stdpar::each(
      "adjacent_difference", count,
      [in = stdpar::reading(first), to = stdpar::writing(out), f = stdpar::hold(op)](auto i) {
        if (i == 0) {
          *to[i] = *in[i];
        } else {
          *to[i] = f(*in[i], *in[i - 1]);
        }
      },
      [&] { std::adjacent_difference(first, last, out, std::ref(op)); });
  return stdpar::advanced(out, count);
}

}  // namespace weft::detail::stdpar

namespace std {
using weft::detail::stdpar::for_each_n, weft::detail::stdpar::for_each, weft::detail::stdpar::transform,
    weft::detail::stdpar::fill_n, weft::detail::stdpar::fill, weft::detail::stdpar::generate_n,
    weft::detail::stdpar::generate, weft::detail::stdpar::replace_if, weft::detail::stdpar::replace,
    weft::detail::stdpar::swap_ranges, weft::detail::stdpar::reverse, weft::detail::stdpar::rotate,
    weft::detail::stdpar::adjacent_difference;
}
// NOLINTEND(bugprone-std-namespace-modification,performance-unnecessary-value-param)
