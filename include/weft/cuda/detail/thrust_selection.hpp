// Thrust's algorithms that keep some of the items, in their order.
#pragma once
#pragma GCC system_header

#include "thrust_elementwise.hpp"
#include "thrust_reductions.hpp"

namespace thrust {

template <detail::policy P, class In, class Stencil, class Out, class Test>
Out copy_if(P on, In first, In last, Stencil stencil, Out to, Test test) {
  return to + on.select(detail::raw(first), last - first, detail::raw(to),
                        [test, marks = detail::raw(stencil)](std::size_t i) mutable -> bool { return test(marks[i]); });
}
template <detail::policy P, class In, class Out, class Test> Out copy_if(P on, In first, In last, Out to, Test test) {
  return thrust::copy_if(on, first, last, first, to, test);
}
template <detail::policy P, class In, class Stencil, class Out, class Test>
Out remove_copy_if(P on, In first, In last, Stencil stencil, Out to, Test test) {
  return thrust::copy_if(on, first, last, stencil, to, std::not_fn(test));
}
template <detail::policy P, class In, class Out, class Test>
Out remove_copy_if(P on, In first, In last, Out to, Test test) {
  return thrust::remove_copy_if(on, first, last, first, to, test);
}
template <detail::policy P, class In, class Out, class T>
Out remove_copy(P on, In first, In last, Out to, const T& value) {
  return thrust::remove_copy_if(on, first, last, to, [value](const detail::value_of<In>& x) { return x == value; });
}
template <detail::policy P, class In, class Stencil, class Test>
In remove_if(P on, In first, In last, Stencil stencil, Test test) {
  return thrust::remove_copy_if(on, first, last, stencil, first, test);
}
template <detail::policy P, class In, class Test> In remove_if(P on, In first, In last, Test test) {
  return thrust::remove_copy_if(on, first, last, first, test);
}
template <detail::policy P, class In, class T> In remove(P on, In first, In last, const T& value) {
  return thrust::remove_copy(on, first, last, first, value);
}

namespace detail {

/// Returns a test of whether the key at an index starts a run.
template <class Keys, class Equal> auto starts_run(Keys first, Equal same) {
  return [same, keys = raw(first)](std::size_t i) mutable { return i == 0 || !same(at(keys, i - 1), at(keys, i)); };
}

}  // namespace detail

template <detail::policy P, class In, class Out, class Equal = equal_to<>>
Out unique_copy(P on, In first, In last, Out to, Equal same = Equal()) {
  return to + on.select(detail::raw(first), last - first, detail::raw(to), detail::starts_run(first, same));
}
template <detail::policy P, class In, class Equal = equal_to<>>
In unique(P on, In first, In last, Equal same = Equal()) {
  return thrust::unique_copy(on, first, last, first, same);
}
template <detail::policy P, class In, class Equal = equal_to<>>
std::ptrdiff_t unique_count(P on, In first, In last, Equal same = Equal()) {
  return on.reduce(detail::by_index(detail::starts_run(first, same)), last - first, std::ptrdiff_t(), plus<>());
}
template <detail::policy P, class Keys, class Values, class OutKeys, class OutValues, class Equal = equal_to<>>
pair<OutKeys, OutValues> unique_by_key_copy(P on, Keys first, Keys last, Values values, OutKeys keys_to,
                                            OutValues values_to, Equal same = Equal()) {
  const std::size_t kept =
      on.select(detail::raw(make_zip_iterator(first, values)), last - first,
                detail::raw(make_zip_iterator(keys_to, values_to)), detail::starts_run(first, same));
  return {keys_to + kept, values_to + kept};
}
template <detail::policy P, class Keys, class Values, class Equal = equal_to<>>
pair<Keys, Values> unique_by_key(P on, Keys first, Keys last, Values values, Equal same = Equal()) {
  return thrust::unique_by_key_copy(on, first, last, values, first, values, same);
}

template <detail::policy P, class In, class Stencil, class Yes, class No, class Test>
pair<Yes, No> stable_partition_copy(P on, In first, In last, Stencil stencil, Yes passed, No others, Test test) {
  return {thrust::copy_if(on, first, last, stencil, passed, test),
          thrust::remove_copy_if(on, first, last, stencil, others, test)};
}
template <detail::policy P, class In, class Yes, class No, class Test>
pair<Yes, No> stable_partition_copy(P on, In first, In last, Yes passed, No others, Test test) {
  return thrust::stable_partition_copy(on, first, last, first, passed, others, test);
}
template <detail::policy P, class In, class Stencil, class Test>
In stable_partition(P on, In first, In last, Stencil stencil, Test test) {
  auto others = on.template temporary<detail::value_of<In>>(last - first);
  const auto end = thrust::remove_copy_if(on, first, last, stencil, others.data(), test);
  const In middle = thrust::copy_if(on, first, last, stencil, first, test);
  return thrust::copy(on, others.data(), end, middle), middle;
}
template <detail::policy P, class In, class Test> In stable_partition(P on, In first, In last, Test test) {
  return thrust::stable_partition(on, first, last, first, test);
}
template <detail::policy P, class... Rest> auto partition(P on, Rest... rest) {
  return thrust::stable_partition(on, rest...);
}
template <detail::policy P, class... Rest> auto partition_copy(P on, Rest... rest) {
  return thrust::stable_partition_copy(on, rest...);
}
template <detail::policy P, class In, class Test> In partition_point(P on, In first, In last, Test test) {
  return thrust::find_if_not(on, first, last, test);
}
template <detail::policy P, class In, class Test> bool is_partitioned(P on, In first, In last, Test test) {
  return thrust::none_of(on, thrust::partition_point(on, first, last, test), last, test);
}

WEFT_THRUST_BY_ITERATORS(copy_if)
WEFT_THRUST_BY_ITERATORS(remove)
WEFT_THRUST_BY_ITERATORS(remove_if)
WEFT_THRUST_BY_ITERATORS(remove_copy)
WEFT_THRUST_BY_ITERATORS(remove_copy_if)
WEFT_THRUST_BY_ITERATORS(unique)
WEFT_THRUST_BY_ITERATORS(unique_copy)
WEFT_THRUST_BY_ITERATORS(unique_count)
WEFT_THRUST_BY_ITERATORS(unique_by_key)
WEFT_THRUST_BY_ITERATORS(unique_by_key_copy)
WEFT_THRUST_BY_ITERATORS(partition)
WEFT_THRUST_BY_ITERATORS(partition_copy)
WEFT_THRUST_BY_ITERATORS(stable_partition)
WEFT_THRUST_BY_ITERATORS(stable_partition_copy)
WEFT_THRUST_BY_ITERATORS(partition_point)
WEFT_THRUST_BY_ITERATORS(is_partitioned)

}  // namespace thrust
