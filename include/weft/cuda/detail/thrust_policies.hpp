// Where Thrust's algorithms run: on the host, or as Weft's kernels on a stream. Each has finished when it returns.
#pragma once
#pragma GCC system_header

#include "thrust_iterators.hpp"

#include <algorithm>
#include <memory>
#include <vector>

namespace thrust {
namespace detail {

using weft::detail::cuda::stage, weft::detail::cuda::staged, weft::detail::cuda::value_of;

/// Unlike a vector, it has `data` for `bool` too.
template <class T> struct host_array {
  explicit host_array(std::size_t count) : items(new T[count]) {}
  T* data() const { return items.get(); }
  std::unique_ptr<T[]> items;
};

/// The few operations that all algorithms are made of, as loops. They work in a kernel too.
struct host_policy {
  template <class Body> void each(std::size_t count, Body body) const {
    for (std::size_t i = 0; i < count; ++i) body(i);
  }
  template <class Body> auto compute(Body body) const { return body(); }
  template <class T> auto temporary(std::size_t count) const { return host_array<T>(count); }
  template <class In, class T, class Op> T reduce(In in, std::size_t count, T total, Op op) const {
    each(count, [&](std::size_t i) { total = op(total, T(in[i])); });
    return total;
  }
  /// Returns the first index that passes the test, or `count`.
  template <class Test> std::size_t first_index(std::size_t count, Test test) const {
    std::size_t i = 0;
    while (i < count && !test(i)) ++i;
    return i;
  }
  template <class In, class Out, class Op> void scan(In in, std::size_t count, Out out, Op op) const {
    if (count == 0) return;
    value_of<In> total = in[0];
    out[0] = total;
    for (std::size_t i = 1; i < count; ++i) out[i] = total = op(total, value_of<In>(in[i]));
  }
  template <class In, class Out, class T, class Op> void scan(In in, std::size_t count, Out out, Op op, T total) const {
    each(count, [&](std::size_t i) { out[i] = std::exchange(total, op(total, T(in[i]))); });
  }
  /// Copies each item whose index passes the test. The output may be the input.
  template <class In, class Out, class Test> std::size_t select(In in, std::size_t count, Out out, Test test) const {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i)
      if (test(i)) out[kept++] = value_of<In>(in[i]);
    return kept;
  }
  template <class Keys, class Less, class... Values>
  void sort(Keys keys, std::size_t count, Less less, Values... values) const {
    using row = tuple<value_of<Keys>, value_of<Values>...>;
    const auto rows = make_zip_iterator(keys, values...);
    if (!weft::on(weft::target::host)) {
      // One thread has few items and no memory to spare, so it sorts by insertion.
      for (std::size_t i = 1; i < count; ++i) {
        const row moved(keys[i], values[i]...);
        std::size_t at = i;
        for (; at != 0 && less(get<0>(moved), value_of<Keys>(keys[at - 1])); --at) rows[at] = rows[at - 1];
        rows[at] = moved;
      }
      return;
    }
    // The index keeps equal keys in order. libstdc++ 12's `stable_sort` would make Clang warn.
    std::vector<pair<row, std::size_t>> sorted;
    each(count, [&](std::size_t i) { sorted.emplace_back(row(keys[i], values[i]...), i); });
    std::sort(sorted.begin(), sorted.end(), [&](const auto& x, const auto& y) -> bool {
      return x.second < y.second ? !less(get<0>(y.first), get<0>(x.first)) : less(get<0>(x.first), get<0>(y.first));
    });
    each(count, [&](std::size_t i) { rows[i] = sorted[i].first; });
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
  template <class Body> std::invoke_result_t<Body> compute(Body body) const {
    auto result = temporary<decltype(body())>(1);
    each(1, [body, to = result.data()](std::size_t) mutable { *to = body(); });
    return weft::queue_of(stream).read(result).front();
  }
  template <class T> weft::buffer<T> temporary(std::size_t count) const {
    return weft::buffer<T>(weft::queue_of(stream), count);
  }
  template <class In, class T, class Op> T reduce(In in, std::size_t count, T initial, Op op) const {
    const weft::queue q = weft::queue_of(stream);
    const auto combine = callable_when_const<Op, T, T>(op);
    if constexpr (std::is_pointer_v<In> && std::is_same_v<value_of<In>, T>) {
      return weft::reduce(q, std::span(in, count), initial, combine);
    } else {
      return weft::reduce(q, weft::views::tabulate(count, [in](std::size_t i) -> T { return T(in[i]); }), initial,
                          combine);
    }
  }
  template <class Test> std::size_t first_index(std::size_t count, Test test) const {
    const auto passes = [test](std::size_t i) -> bool { return Test(test)(i); };
    return weft::find(weft::queue_of(stream), weft::views::tabulate(count, passes), true);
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

/// Returns an iterator whose item `i` is `function(i)`.
template <class Function> auto by_index(Function function) {
  return make_transform_iterator(counting_iterator<std::size_t>(), function);
}

/// Reads an item as a value, where the iterator may give a stand-in for a reference.
template <class In> value_of<In> at(const In& in, std::size_t index) { return in[index]; }

}  // namespace detail

inline constexpr detail::host_policy host, seq;
inline constexpr detail::device_policy device;
namespace cuda {
inline constexpr detail::device_policy par, par_nosync;
}

// Without a policy, the iterators decide.
#define WEFT_THRUST_BY_ITERATORS(name)                                                            \
  template <class Iterator, class... Rest>                                                        \
    requires(!detail::policy<Iterator>)                                                           \
  auto name(Iterator first, Rest... rest) {                                                       \
    return thrust::name(detail::policy_for<Iterator, Rest...>(), first, detail::loaded(rest)...); \
  }

}  // namespace thrust
