// Thrust's algorithms. Each runs on the host, or as Weft's kernels on a stream, and has finished when it returns.
#pragma once
#pragma GCC system_header

#include "thrust_iterators.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace thrust {
namespace detail {

using weft::detail::cuda::stage, weft::detail::cuda::staged, weft::detail::cuda::value_of;

/// The few operations that all algorithms are made of, as loops. They work in a kernel too.
struct host_policy {
  template <class Body> void each(std::size_t count, Body body) const {
    for (std::size_t i = 0; i < count; ++i) body(i);
  }
  template <class In, class T, class Op> T reduce(In in, std::size_t count, T total, Op op) const {
    each(count, [&](std::size_t i) { total = op(total, T(in[i])); });
    return total;
  }
  template <class In, class Out, class Op> void scan(In in, std::size_t count, Out out, Op op) const {
    std::partial_sum(in, in + count, out, op);
  }
  template <class In, class Out, class T, class Op> void scan(In in, std::size_t count, Out out, Op op, T total) const {
    each(count, [&](std::size_t i) { out[i] = std::exchange(total, op(total, T(in[i]))); });
  }
  /// Copies each item whose index passes the test. The output may be the input.
  template <class In, class Out, class Test> std::size_t select(In in, std::size_t count, Out out, Test test) const {
    std::vector<value_of<In>> kept;
    each(count, [&](std::size_t i) { test(i) ? kept.push_back(in[i]) : void(); });
    each(kept.size(), [&](std::size_t i) { out[i] = kept[i]; });
    return kept.size();
  }
  template <class Keys, class Less, class... Values>
  void sort(Keys keys, std::size_t count, Less less, Values... values) const {
    std::vector<tuple<value_of<Keys>, value_of<Values>...>> rows;
    each(count, [&](std::size_t i) { rows.emplace_back(keys[i], values[i]...); });
    std::stable_sort(rows.begin(), rows.end(),
                     [&](const auto& x, const auto& y) { return less(get<0>(x), get<0>(y)); });
    each(count, [&](std::size_t i) { make_zip_iterator(keys, values...)[i] = rows[i]; });
  }
};

/// A kernel's function objects are const, and Thrust's need not be.
template <class Function> struct called_by_copy {
  template <class... Arguments> decltype(auto) operator()(Arguments&&... arguments) const {
    return Function(function)(std::forward<Arguments>(arguments)...);
  }
  Function function;
};
template <class Function, class... Arguments> auto callable_when_const(Function function) {
  if constexpr (std::is_invocable_v<const Function&, Arguments...>) {
    return function;
  } else {
    return called_by_copy<Function>{function};
  }
}

/// The same operations, on a stream.
struct device_policy {
  device_policy on(cudaStream_t chosen) const { return {chosen}; }

  template <class Body> void each(std::size_t count, Body body) const {
    const weft::queue q = weft::queue_of(stream);
    q.for_each(count, [body](std::size_t i) { Body{body}(i); });
    q.wait();
  }
  template <class In, class T, class Op> T reduce(In in, std::size_t count, T initial, Op op) const {
    const weft::queue q = weft::queue_of(stream);
    return weft::reduce(q, staged<T, In>(q, in, count).load(), initial, callable_when_const<Op, T, T>(op));
  }
  template <class In, class Out, class Op, class... Initial>
  void scan(In in, std::size_t count, Out out, Op op, Initial... initial) const {
    using T = std::tuple_element_t<0, tuple<Initial..., value_of<In>>>;
    const weft::queue q = weft::queue_of(stream);
    staged<T, In> items(q, in, count);
    staged<T, Out> results(q, out, count);
    if constexpr (sizeof...(Initial) == 0) {
      weft::inclusive_scan(q, items.load(), results.span(), callable_when_const<Op, T, T>(op));
    } else {
      weft::exclusive_scan(q, items.load(), results.span(), initial..., callable_when_const<Op, T, T>(op));
    }
    results.store();
    q.wait();
  }
  template <class In, class Out, class Test> std::size_t select(In in, std::size_t count, Out out, Test test) const {
    using row = pair<value_of<In>, bool>;
    const weft::queue q = weft::queue_of(stream);
    weft::buffer<row> rows(q, count), kept(q, count);
    each(count, [=, to = rows.data()](std::size_t i) mutable { to[i] = row(in[i], test(i)); });
    const std::size_t selected = weft::copy_if(q, rows, kept, [](const row& one) { return one.second; });
    each(selected, [out, from = kept.data()](std::size_t i) { out[i] = from[i].first; });
    return selected;
  }
  template <class Keys, class Less, class... Values>
  void sort(Keys keys, std::size_t count, Less less, Values... values) const {
    const weft::queue q = weft::queue_of(stream);
    const auto order = callable_when_const<Less, value_of<Keys>, value_of<Keys>>(less);
    auto own_keys = stage(q, keys, count);
    if constexpr (sizeof...(Values) == 0) {
      weft::sort(q, own_keys.load(), order);
    } else {
      auto own_values = stage(q, values..., count);
      weft::sort_by_key(q, own_keys.load(), own_values.load(), order);
      own_values.store();
    }
    own_keys.store();
    q.wait();
  }

  cudaStream_t stream = nullptr;
};

template <class T>
concept policy = std::is_same_v<T, host_policy> || std::is_same_v<T, device_policy>;

template <class T> inline constexpr side side_if_iterator = side::any;
template <class T>
  requires requires { typename std::iterator_traits<T>::iterator_category; }
inline constexpr side side_if_iterator<T> = side_of<T>;

/// Iterators that all compute their elements count as the device's.
template <class... Arguments>
using policy_for = std::conditional_t<(std::max)({side::any, side_if_iterator<Arguments>...}) == side::host,
                                      host_policy, device_policy>;

template <class In, class Less> std::size_t position_of_least(auto policy, In in, std::size_t count, Less less) {
  using found = pair<value_of<In>, std::size_t>;
  constexpr std::size_t none = SIZE_MAX;
  if (count == 0) return 0;
  const auto numbered =
      make_transform_iterator(counting_iterator<std::size_t>(), [in](std::size_t i) { return found(in[i], i); });
  return policy
      .reduce(
          numbered, count, found({}, none),
          [less](const found& x, const found& y) { return x.second == none || Less(less)(y.first, x.first) ? y : x; })
      .second;
}

}  // namespace detail

inline constexpr detail::host_policy host, seq;
inline constexpr detail::device_policy device;
namespace cuda {
inline constexpr detail::device_policy par, par_nosync;
}

template <detail::policy P, class In, class F> In for_each_n(P on, In first, std::size_t count, F f) {
  on.each(count, [=, in = detail::raw(first)](std::size_t i) mutable { f(in[i]); });
  return first + count;
}
template <detail::policy P, class In, class F> In for_each(P on, In first, In last, F f) {
  return thrust::for_each_n(on, first, last - first, f);
}

template <detail::policy P, class In, class Out, class F> Out transform(P on, In first, In last, Out to, F f) {
  on.each(last - first,
          [=, in = detail::raw(first), out = detail::raw(to)](std::size_t i) mutable { out[i] = f(in[i]); });
  return to + (last - first);
}
template <detail::policy P, class In, class Other, class Out, class F>
Out transform(P on, In first, In last, Other second, Out to, F f) {
  on.each(last - first, [=, x = detail::raw(first), y = detail::raw(second),
                         out = detail::raw(to)](std::size_t i) mutable { out[i] = f(x[i], y[i]); });
  return to + (last - first);
}
template <detail::policy P, class In, class Out> Out copy(P on, In first, In last, Out to) {
  return thrust::transform(on, first, last, to, identity<detail::value_of<In>>());
}
template <detail::policy P, class Out, class F> void tabulate(P on, Out first, Out last, F f) {
  thrust::transform(on, counting_iterator<std::ptrdiff_t>(), counting_iterator<std::ptrdiff_t>(last - first), first, f);
}
template <detail::policy P, class Out, class T> void fill(P on, Out first, Out last, const T& value) {
  thrust::tabulate(on, first, last, [each = detail::value_of<Out>(value)](std::ptrdiff_t) { return each; });
}
template <detail::policy P, class Out, class T> Out fill_n(P on, Out first, std::size_t count, const T& value) {
  return thrust::fill(on, first, first + count, value), first + count;
}
template <detail::policy P, class Out, class F> void generate(P on, Out first, Out last, F f) {
  thrust::tabulate(on, first, last, [f](std::ptrdiff_t) mutable { return f(); });
}
template <detail::policy P, class Out, class T = detail::value_of<Out>>
void sequence(P on, Out first, Out last, T start = T(0), T step = T(1)) {
  thrust::tabulate(on, first, last, [=](std::ptrdiff_t i) { return T(start + step * T(i)); });
}
template <detail::policy P, class Out, class Test, class T>
void replace_if(P on, Out first, Out last, Test test, const T& value) {
  using item = detail::value_of<Out>;
  thrust::transform(on, first, last, first,
                    [test, other = item(value)](const item& x) mutable { return test(x) ? other : x; });
}
template <detail::policy P, class Indices, class In, class Out>
Out gather(P on, Indices first, Indices last, In from, Out to) {
  return thrust::copy(on, make_permutation_iterator(from, first), make_permutation_iterator(from, last), to);
}
template <detail::policy P, class In, class Indices, class Out>
void scatter(P on, In first, In last, Indices indices, Out to) {
  thrust::copy(on, first, last, make_permutation_iterator(to, indices));
}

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
  return on.reduce(make_transform_iterator(counting_iterator<std::size_t>(), term), last - first, initial, op);
}
template <detail::policy P, class In, class Test> std::ptrdiff_t count_if(P on, In first, In last, Test test) {
  return thrust::transform_reduce(
      on, first, last, [test](const detail::value_of<In>& x) mutable { return test(x) ? 1 : 0; }, std::ptrdiff_t(),
      plus<>());
}
template <detail::policy P, class In, class T> std::ptrdiff_t count(P on, In first, In last, const T& value) {
  return thrust::count_if(on, first, last, [value](const detail::value_of<In>& x) { return x == value; });
}
template <detail::policy P, class In, class Test> bool any_of(P on, In first, In last, Test test) {
  return thrust::count_if(on, first, last, test) != 0;
}
template <detail::policy P, class In, class Test> bool all_of(P on, In first, In last, Test test) {
  return thrust::count_if(on, first, last, test) == last - first;
}
template <detail::policy P, class In, class Other> bool equal(P on, In first, In last, Other second) {
  return thrust::inner_product(on, first, last, second, 0, bit_or<int>(),
                               [](const auto& x, const auto& y) { return x == y ? 0 : 1; }) == 0;
}
template <detail::policy P, class In, class Less = less<>>
bool is_sorted(P on, In first, In last, Less order = Less()) {
  return first == last || thrust::inner_product(on, first + 1, last, first, 0, bit_or<int>(), order) == 0;
}
template <detail::policy P, class In, class Less = less<>>
In min_element(P on, In first, In last, Less order = Less()) {
  return first + detail::position_of_least(on, detail::raw(first), last - first, order);
}
template <detail::policy P, class In, class Less = less<>>
In max_element(P on, In first, In last, Less order = Less()) {
  return thrust::min_element(on, first, last, [order](const auto& x, const auto& y) mutable { return order(y, x); });
}

template <detail::policy P, class In, class Out, class Op = plus<>>
Out inclusive_scan(P on, In first, In last, Out to, Op op = Op()) {
  return on.scan(detail::raw(first), last - first, detail::raw(to), op), to + (last - first);
}
template <detail::policy P, class In, class Out, class T = detail::value_of<In>, class Op = plus<>>
Out exclusive_scan(P on, In first, In last, Out to, T initial = T(), Op op = Op()) {
  return on.scan(detail::raw(first), last - first, detail::raw(to), op, initial), to + (last - first);
}

template <detail::policy P, class In, class Stencil, class Out, class Test>
Out copy_if(P on, In first, In last, Stencil stencil, Out to, Test test) {
  return to + on.select(detail::raw(first), last - first, detail::raw(to),
                        [test, marks = detail::raw(stencil)](std::size_t i) mutable -> bool { return test(marks[i]); });
}
template <detail::policy P, class In, class Out, class Test> Out copy_if(P on, In first, In last, Out to, Test test) {
  return thrust::copy_if(on, first, last, first, to, test);
}
template <detail::policy P, class In, class Stencil, class Test>
In remove_if(P on, In first, In last, Stencil stencil, Test test) {
  return thrust::copy_if(on, first, last, stencil, first,
                         [test](const detail::value_of<Stencil>& x) mutable { return !test(x); });
}
template <detail::policy P, class In, class Test> In remove_if(P on, In first, In last, Test test) {
  return thrust::remove_if(on, first, last, first, test);
}
template <detail::policy P, class In, class T> In remove(P on, In first, In last, const T& value) {
  return thrust::remove_if(on, first, last, [value](const detail::value_of<In>& x) { return x == value; });
}
template <detail::policy P, class In, class Equal = equal_to<>>
In unique(P on, In first, In last, Equal same = Equal()) {
  const auto in = detail::raw(first);
  return first + on.select(in, last - first, in, [=](std::size_t i) mutable {
    return i == 0 || !same(detail::value_of<In>(in[i - 1]), detail::value_of<In>(in[i]));
  });
}

template <detail::policy P, class Keys, class Less = less<>>
void stable_sort(P on, Keys first, Keys last, Less order = Less()) {
  on.sort(detail::raw(first), last - first, order);
}
template <detail::policy P, class Keys, class Values, class Less = less<>>
void stable_sort_by_key(P on, Keys first, Keys last, Values values, Less order = Less()) {
  on.sort(detail::raw(first), last - first, order, detail::raw(values));
}
template <detail::policy P, class... Rest> void sort(P on, Rest... rest) { thrust::stable_sort(on, rest...); }
template <detail::policy P, class... Rest> void sort_by_key(P on, Rest... rest) {
  thrust::stable_sort_by_key(on, rest...);
}

// Without a policy, the iterators decide.
#define WEFT_THRUST_BY_ITERATORS(name)                                            \
  template <class Iterator, class... Rest>                                        \
    requires(!detail::policy<Iterator>)                                           \
  auto name(Iterator first, Rest... rest) {                                       \
    return thrust::name(detail::policy_for<Iterator, Rest...>(), first, rest...); \
  }
WEFT_THRUST_BY_ITERATORS(for_each)
WEFT_THRUST_BY_ITERATORS(for_each_n)
WEFT_THRUST_BY_ITERATORS(transform)
WEFT_THRUST_BY_ITERATORS(tabulate)
WEFT_THRUST_BY_ITERATORS(fill)
WEFT_THRUST_BY_ITERATORS(fill_n)
WEFT_THRUST_BY_ITERATORS(generate)
WEFT_THRUST_BY_ITERATORS(sequence)
WEFT_THRUST_BY_ITERATORS(replace_if)
WEFT_THRUST_BY_ITERATORS(gather)
WEFT_THRUST_BY_ITERATORS(scatter)
WEFT_THRUST_BY_ITERATORS(reduce)
WEFT_THRUST_BY_ITERATORS(transform_reduce)
WEFT_THRUST_BY_ITERATORS(inner_product)
WEFT_THRUST_BY_ITERATORS(count)
WEFT_THRUST_BY_ITERATORS(count_if)
WEFT_THRUST_BY_ITERATORS(any_of)
WEFT_THRUST_BY_ITERATORS(all_of)
WEFT_THRUST_BY_ITERATORS(equal)
WEFT_THRUST_BY_ITERATORS(is_sorted)
WEFT_THRUST_BY_ITERATORS(min_element)
WEFT_THRUST_BY_ITERATORS(max_element)
WEFT_THRUST_BY_ITERATORS(inclusive_scan)
WEFT_THRUST_BY_ITERATORS(exclusive_scan)
WEFT_THRUST_BY_ITERATORS(copy_if)
WEFT_THRUST_BY_ITERATORS(remove)
WEFT_THRUST_BY_ITERATORS(remove_if)
WEFT_THRUST_BY_ITERATORS(unique)
WEFT_THRUST_BY_ITERATORS(sort)
WEFT_THRUST_BY_ITERATORS(sort_by_key)
WEFT_THRUST_BY_ITERATORS(stable_sort)
WEFT_THRUST_BY_ITERATORS(stable_sort_by_key)
#undef WEFT_THRUST_BY_ITERATORS

/// Unlike the other algorithms, this one may have one end on the host and the other on the device.
template <class In, class Out> Out copy(In first, In last, Out to) {
  using detail::side, detail::side_of;
  using T = detail::value_of<In>;
  if constexpr (side_of<In> == side::host && side_of<Out> == side::device) {
    const weft::queue q = weft::queue_of(nullptr);
    std::vector<weft::detail::storage_for<T>> items;
    for (; first != last; ++first) ::new (&items.emplace_back()) T(*first);
    detail::staged<T, decltype(detail::raw(to))> out(q, detail::raw(to), items.size());
    q.copy(std::span(reinterpret_cast<const T*>(items.data()), items.size()), out.span());
    out.store();
    return to + items.size();
  } else if constexpr (side_of<In> == side::device && side_of<Out> == side::host) {
    const weft::queue q = weft::queue_of(nullptr);
    const auto items = q.read(detail::stage(q, detail::raw(first), last - first).load());
    return std::copy(items.begin(), items.end(), to);
  } else if constexpr (side_of<Out> == side::host) {
    return std::copy(first, last, to);
  } else {
    return thrust::copy(device, first, last, to);
  }
}
template <class In, class Out> Out copy_n(In first, std::size_t count, Out to) {
  return thrust::copy(first, first + count, to);
}

}  // namespace thrust
