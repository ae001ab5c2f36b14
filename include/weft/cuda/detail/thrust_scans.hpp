// Thrust's scans, of a whole range or of each run of equal keys.
#pragma once
#pragma GCC system_header

#include "thrust_selection.hpp"

namespace thrust {

template <detail::policy P, class In, class Out, class Op = plus<>>
Out inclusive_scan(P on, In first, In last, Out to, Op op = Op()) {
  return on.scan(detail::raw(first), last - first, detail::raw(to), op), to + (last - first);
}
template <detail::policy P, class In, class Out, class T = detail::value_of<In>, class Op = plus<>>
Out exclusive_scan(P on, In first, In last, Out to, T initial = T(), Op op = Op()) {
  return on.scan(detail::raw(first), last - first, detail::raw(to), op, initial), to + (last - first);
}
template <detail::policy P, class In, class Out, class F, class Op>
Out transform_inclusive_scan(P on, In first, In last, Out to, F f, Op op) {
  return thrust::inclusive_scan(on, make_transform_iterator(first, f), make_transform_iterator(last, f), to, op);
}
template <detail::policy P, class In, class Out, class F, class T, class Op>
Out transform_exclusive_scan(P on, In first, In last, Out to, F f, T initial, Op op) {
  return thrust::exclusive_scan(on, make_transform_iterator(first, f), make_transform_iterator(last, f), to, initial,
                                op);
}

namespace detail {

/// A total, and whether it goes back to the start of its run.
template <class T> struct run_total {
  T value;
  bool is_from_start;
};

/// Scans each run by itself. `item(i, starts)` gives the items, and `starts(i)` says where runs start.
template <class T, class Starts, class Item, class Op>
auto scan_runs(auto on, std::size_t count, Starts starts, Item item, Op op) {
  using total = run_total<T>;
  auto totals = on.template temporary<total>(count);
  on.each(count, [=, to = totals.data()](std::size_t i) mutable {
    const bool is_start = starts(i);
    to[i] = {item(i, is_start), is_start};
  });
  on.scan(totals.data(), count, totals.data(), [op](const total& x, const total& y) {
    return y.is_from_start ? y : total{T(Op(op)(x.value, y.value)), x.is_from_start};
  });
  return totals;
}

template <class Keys, class Values, class Equal, class Op>
auto scan_by_key(auto on, Keys first, Keys last, Values values, Equal same, Op op) {
  return scan_runs<value_of<Values>>(
      on, last - first, starts_run(first, same), [in = raw(values)](std::size_t i, bool) { return at(in, i); }, op);
}

/// Calls `scan(queue, keys, values, results)` with spans. Thrust lets the output be the keys, which Weft does not.
template <class T, class Keys, class Values, class Out, class Scan>
Out scan_runs_on_device(device_policy on, Keys first, std::size_t count, Values values, Out to, Scan scan) {
  const weft::queue q = weft::queue_of(on.stream);
  auto keys = stage(q, raw(first), count);
  staged<T, decltype(raw(values))> items(q, raw(values), count);
  staged<T, decltype(raw(to))> results(q, raw(to), count);
  auto labels = keys.load();
  const bool is_overwritten = static_cast<const void*>(labels.data()) == results.span().data();
  auto saved = on.temporary<value_of<Keys>>(is_overwritten ? count : 0);
  if (is_overwritten) q.copy_async(std::exchange(labels, saved.span()), saved.span());
  scan(q, labels, items.load(), results.span());
  results.store();
  q.wait();
  return to + count;
}

template <class T, class Out> Out copy_values(auto on, const run_total<T>* totals, std::size_t count, Out to) {
  return thrust::transform(on, totals, totals + count, to, [](const run_total<T>& total) { return total.value; });
}

}  // namespace detail

template <detail::policy P, class Keys, class Values, class Out, class Equal = equal_to<>, class Op = plus<>>
Out inclusive_scan_by_key(P on, Keys first, Keys last, Values values, Out to, Equal same = Equal(), Op op = Op()) {
  if constexpr (std::is_same_v<P, detail::device_policy>) {
    return detail::scan_runs_on_device<detail::value_of<Values>>(
        on, first, last - first, values, to,
        [&](const auto&... ranges) { weft::inclusive_scan_by_key(ranges..., op, same); });
  } else {
    const auto totals = detail::scan_by_key(on, first, last, values, same, op);
    return detail::copy_values(on, totals.data(), last - first, to);
  }
}
template <detail::policy P, class Keys, class Values, class Out, class T = detail::value_of<Values>,
          class Equal = equal_to<>, class Op = plus<>>
Out exclusive_scan_by_key(P on, Keys first, Keys last, Values values, Out to, T initial = T(), Equal same = Equal(),
                          Op op = Op()) {
  if constexpr (std::is_same_v<P, detail::device_policy>) {
    return detail::scan_runs_on_device<T>(on, first, last - first, values, to, [&](const auto&... ranges) {
      weft::exclusive_scan_by_key(ranges..., initial, op, same);
    });
  } else {
    const auto shifted = [initial, in = detail::raw(values)](std::size_t i, bool is_start) {
      return is_start ? initial : T(in[i - 1]);
    };
    const auto totals = detail::scan_runs<T>(on, last - first, detail::starts_run(first, same), shifted, op);
    return detail::copy_values(on, totals.data(), last - first, to);
  }
}
template <detail::policy P, class Keys, class Values, class OutKeys, class OutValues, class Equal = equal_to<>,
          class Op = plus<>>
pair<OutKeys, OutValues> reduce_by_key(P on, Keys first, Keys last, Values values, OutKeys keys_to, OutValues values_to,
                                       Equal same = Equal(), Op op = Op()) {
  const std::size_t count = last - first;
  const auto scanned = detail::scan_by_key(on, first, last, values, same, op);
  const auto* const totals = scanned.data();
  const std::size_t runs =
      on.select(detail::by_index([totals](std::size_t i) { return totals[i].value; }), count, detail::raw(values_to),
                [count, starts = detail::starts_run(first, same)](std::size_t i) mutable {
                  return i + 1 == count || starts(i + 1);
                });
  thrust::unique_copy(on, first, last, keys_to, same);
  return {keys_to + runs, values_to + runs};
}

WEFT_THRUST_BY_ITERATORS(inclusive_scan)
WEFT_THRUST_BY_ITERATORS(exclusive_scan)
WEFT_THRUST_BY_ITERATORS(transform_inclusive_scan)
WEFT_THRUST_BY_ITERATORS(transform_exclusive_scan)
WEFT_THRUST_BY_ITERATORS(inclusive_scan_by_key)
WEFT_THRUST_BY_ITERATORS(exclusive_scan_by_key)
WEFT_THRUST_BY_ITERATORS(reduce_by_key)

}  // namespace thrust
