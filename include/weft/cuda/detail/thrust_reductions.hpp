// Thrust's algorithms that make one result of a range.
#pragma once
#pragma GCC system_header

#include "thrust_policies.hpp"

namespace thrust {
namespace detail {

template <class In, class Less> std::size_t position_of_least(auto policy, In in, std::size_t count, Less less) {
  using found = pair<value_of<In>, std::size_t>;
  constexpr std::size_t none = SIZE_MAX;
  if (count == 0) return 0;
  const auto numbered = by_index([in](std::size_t i) { return found(in[i], i); });
  return policy
      .reduce(
          numbered, count, found({}, none),
          [less](const found& x, const found& y) { return x.second == none || Less(less)(y.first, x.first) ? y : x; })
      .second;
}

}  // namespace detail

template <detail::policy P, class In, class T = detail::value_of<In>, class Op = plus<T>>
T reduce(P on, In first, In last, T initial = T(), Op op = Op()) {
  return on.reduce(detail::raw(first), last - first, initial, op);
}
template <detail::policy P, class In, class F, class T, class Op>
T transform_reduce(P on, In first, In last, F f, T initial, Op op) {
  return on.reduce(make_transform_iterator(detail::raw(first), f), last - first, initial, op);
}
template <detail::policy P, class In, class Other, class T, class Op = plus<T>, class F = multiplies<T>>
T inner_product(P on, In first, In last, Other second, T initial, Op op = Op(), F f = F()) {
  const auto term = [=, x = detail::raw(first), y = detail::raw(second)](std::size_t i) mutable {
    return f(x[i], y[i]);
  };
  return on.reduce(detail::by_index(term), last - first, initial, op);
}
template <detail::policy P, class In, class Test> std::ptrdiff_t count_if(P on, In first, In last, Test test) {
  return thrust::transform_reduce(
      on, first, last, [test](const detail::value_of<In>& x) mutable { return test(x) ? 1 : 0; }, std::ptrdiff_t(),
      plus<>());
}
template <detail::policy P, class In, class T> std::ptrdiff_t count(P on, In first, In last, const T& value) {
  return thrust::count_if(on, first, last, [value](const detail::value_of<In>& x) { return x == value; });
}

template <detail::policy P, class In, class Test> In find_if(P on, In first, In last, Test test) {
  return first + on.first_index(last - first,
                                [test, in = detail::raw(first)](std::size_t i) mutable -> bool { return test(in[i]); });
}
template <detail::policy P, class In, class Test> In find_if_not(P on, In first, In last, Test test) {
  return thrust::find_if(on, first, last, std::not_fn(test));
}
template <detail::policy P, class In, class T> In find(P on, In first, In last, const T& value) {
  return thrust::find_if(on, first, last, [value](const detail::value_of<In>& x) { return x == value; });
}
template <detail::policy P, class In, class Test> bool any_of(P on, In first, In last, Test test) {
  return thrust::find_if(on, first, last, test) != last;
}
template <detail::policy P, class In, class Test> bool none_of(P on, In first, In last, Test test) {
  return !thrust::any_of(on, first, last, test);
}
template <detail::policy P, class In, class Test> bool all_of(P on, In first, In last, Test test) {
  return thrust::find_if_not(on, first, last, test) == last;
}
template <detail::policy P, class In, class Other, class Equal = equal_to<>>
pair<In, Other> mismatch(P on, In first, In last, Other second, Equal same = Equal()) {
  const std::size_t found =
      on.first_index(last - first, [same, x = detail::raw(first), y = detail::raw(second)](std::size_t i) mutable {
        return !same(detail::at(x, i), detail::at(y, i));
      });
  return {first + found, second + found};
}
template <detail::policy P, class In, class Other, class Equal = equal_to<>>
bool equal(P on, In first, In last, Other second, Equal same = Equal()) {
  return thrust::mismatch(on, first, last, second, same).first == last;
}
template <detail::policy P, class In, class Less = less<>>
In is_sorted_until(P on, In first, In last, Less order = Less()) {
  return first == last ? last : thrust::mismatch(on, first + 1, last, first, std::not_fn(order)).first;
}
template <detail::policy P, class In, class Less = less<>>
bool is_sorted(P on, In first, In last, Less order = Less()) {
  return thrust::is_sorted_until(on, first, last, order) == last;
}

template <detail::policy P, class In, class Less = less<>>
In min_element(P on, In first, In last, Less order = Less()) {
  return first + detail::position_of_least(on, detail::raw(first), last - first, order);
}
template <detail::policy P, class In, class Less = less<>>
In max_element(P on, In first, In last, Less order = Less()) {
  return thrust::min_element(on, first, last, [order](const auto& x, const auto& y) mutable { return order(y, x); });
}
template <detail::policy P, class In, class Less = less<>>
pair<In, In> minmax_element(P on, In first, In last, Less order = Less()) {
  return {thrust::min_element(on, first, last, order), thrust::max_element(on, first, last, order)};
}

WEFT_THRUST_BY_ITERATORS(reduce)
WEFT_THRUST_BY_ITERATORS(transform_reduce)
WEFT_THRUST_BY_ITERATORS(inner_product)
WEFT_THRUST_BY_ITERATORS(count)
WEFT_THRUST_BY_ITERATORS(count_if)
WEFT_THRUST_BY_ITERATORS(find)
WEFT_THRUST_BY_ITERATORS(find_if)
WEFT_THRUST_BY_ITERATORS(find_if_not)
WEFT_THRUST_BY_ITERATORS(any_of)
WEFT_THRUST_BY_ITERATORS(none_of)
WEFT_THRUST_BY_ITERATORS(all_of)
WEFT_THRUST_BY_ITERATORS(mismatch)
WEFT_THRUST_BY_ITERATORS(equal)
WEFT_THRUST_BY_ITERATORS(is_sorted)
WEFT_THRUST_BY_ITERATORS(is_sorted_until)
WEFT_THRUST_BY_ITERATORS(min_element)
WEFT_THRUST_BY_ITERATORS(max_element)
WEFT_THRUST_BY_ITERATORS(minmax_element)

}  // namespace thrust
