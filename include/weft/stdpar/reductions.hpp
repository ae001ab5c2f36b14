// The standard's reductions.
#pragma once

#include <weft/stdpar/loops.hpp>

// NOLINTBEGIN(bugprone-std-namespace-modification,performance-unnecessary-value-param): the standard's own signatures
namespace weft::detail::stdpar {

/// Combines `init` and each `make(i)`.
template <class T, class Op, class Make, class OnHost>
WEFT_OFFLOADS T fold(const char* name, size_t count, const T& init, Op& op, const Make& make, const OnHost& on_host,
                     work without_loops = work::light) {
  using item = std::remove_cvref_t<
      typename std::conditional_t<plain<Make>, std::invoke_result<Make, size_t>, std::type_identity<T>>::type>;
  // The standard's algorithm may combine two elements before it converts them to `T`.
  using total = std::conditional_t<std::is_arithmetic_v<T> && std::is_arithmetic_v<item>, std::common_type<T, item>,
                                   std::type_identity<T>>::type;
  return stdpar::run<plain<T> && std::is_convertible_v<item, total>>({name, count, stdpar::work_of<Make>(without_loops)},
      [=, start = stdpar::constant(init), combine = stdpar::hold_operator<total>(op)](const auto& q) {
        const auto items = views::tabulate(count, [make](size_t i) -> total { return make(i); });
        return static_cast<T>(weft::reduce(q, items, static_cast<total>(start()), combine));
      }, on_host);
}

template <class It, class T, class Op, class Function>
WEFT_OFFLOADS T transform_reduce(policy /*unused*/, It first, It last, T init, Op op, Function function) {
  return stdpar::fold(
      "transform_reduce", stdpar::count_of(first, last), init, op,
      [in = stdpar::reading(first), f = stdpar::hold(function)](auto i) { return f(*in[i]); },
      [&] {
        for (; first != last; ++first) init = op(std::move(init), function(*first));
        return std::move(init);
      },
      reach_of<Function>);
}

template <class A, class B, class T, class Op, class Function>
WEFT_OFFLOADS T transform_reduce(policy /*unused*/, A first, A last, B second, T init, Op op, Function function) {
  return stdpar::fold(
      "transform_reduce", stdpar::count_of(first, last), init, op,
      [a = stdpar::reading(first), b = stdpar::reading(second), f = stdpar::hold(function)](auto i) {
        return f(*a[i], *b[i]);
      },
      [&] { return std::inner_product(first, last, second, std::move(init), std::ref(op), std::ref(function)); });
}

template <class A, class B, class T> WEFT_OFFLOADS T transform_reduce(policy on, A first, A last, B second, T init) {
  return stdpar::transform_reduce(on, first, last, second, std::move(init), std::plus(), std::multiplies());
}

template <class It, class T = value_of<It>, class Op = std::plus<>>
WEFT_OFFLOADS T reduce(policy /*unused*/, It first, It last, T init = {}, Op op = {}) {
  return stdpar::fold(
      "reduce", stdpar::count_of(first, last), init, op,
      [in = stdpar::reading(first)](auto i) -> value_of<It> { return *in[i]; },
      [&] { return std::accumulate(first, last, std::move(init), std::ref(op)); });
}

template <class It, class Test>
WEFT_OFFLOADS difference_of<It> count_if(policy /*unused*/, It first, It last, Test test) {
  std::plus<> add;
  const size_t found = stdpar::fold(
      "count_if", stdpar::count_of(first, last), size_t{0}, add,
      [in = stdpar::reading(first), f = stdpar::hold(test)](auto i) -> size_t { return f(*in[i]) ? 1 : 0; },
      [&] { return static_cast<size_t>(std::count_if(first, last, std::ref(test))); });
  return static_cast<difference_of<It>>(found);
}

template <class It, class T> WEFT_OFFLOADS difference_of<It> count(policy on, It first, It last, const T& value) {
  return stdpar::count_if(on, first, last, stdpar::equals(value));
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS It min_element(policy /*unused*/, It first, It last, Less less = {}) {
  const size_t count = stdpar::count_of(first, last);
  return stdpar::run(
      {"min_element", count},
      [=, &first, in = stdpar::reading(first), f = stdpar::hold(less)](const auto& q) {
        if constexpr (plain<value_of<It>>) {
          return stdpar::advanced(first, weft::min_element(q, stdpar::values(in, count), f));
        } else {
          const auto by_element = [in, f](size_t a, size_t b) -> bool { return f(*in[a], *in[b]); };
          return stdpar::advanced(first, weft::min_element(q, std::views::iota(size_t{0}, count), by_element));
        }
      },
      [&] { return std::min_element(first, last, std::ref(less)); });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS It max_element(policy on, It first, It last, Less less = {}) {
  return stdpar::min_element(on, first, last,
                             [f = stdpar::hold(less)](const auto& a, const auto& b) { return f(b, a); });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS std::pair<It, It> minmax_element(policy on, It first, It last, Less less = {}) {
  if constexpr (std::random_access_iterator<It>) {
    if (first == last) return {first, first};
    // This algorithm alone finds the last of the largest elements.
    const auto largest = stdpar::max_element(on, std::make_reverse_iterator(last), std::make_reverse_iterator(first),
                                             stdpar::hold(less));
    return {stdpar::min_element(on, first, last, stdpar::hold(less)), largest.base() - 1};
  } else {
    return std::minmax_element(first, last, std::ref(less));
  }
}

}  // namespace weft::detail::stdpar

namespace std {
using weft::detail::stdpar::transform_reduce, weft::detail::stdpar::reduce, weft::detail::stdpar::count_if,
    weft::detail::stdpar::count, weft::detail::stdpar::min_element, weft::detail::stdpar::max_element,
    weft::detail::stdpar::minmax_element;
}
// NOLINTEND(bugprone-std-namespace-modification,performance-unnecessary-value-param)
