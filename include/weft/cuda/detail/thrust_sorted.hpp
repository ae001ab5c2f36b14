// Thrust's sorts, and its algorithms on sorted ranges.
#pragma once
#pragma GCC system_header

#include "thrust_elementwise.hpp"

namespace thrust {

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

namespace detail {

/// A sorted range, as one thread searches it.
template <class In, class Less> struct sorted_items {
  template <class T> std::size_t lower_bound(const T& value) {
    return count_leading([&](const value_of<In>& x) { return less(x, value); });
  }
  template <class T> std::size_t upper_bound(const T& value) {
    return count_leading([&](const value_of<In>& x) { return !less(value, x); });
  }
  template <class T> bool binary_search(const T& value) {
    const std::size_t found = lower_bound(value);
    return found != count && !less(value, at(items, found));
  }
  template <class Test> std::size_t count_leading(Test test) const {
    std::size_t low = 0;
    for (std::size_t high = count; low != high;) {
      const std::size_t middle = low + (high - low) / 2;
      test(at(items, middle)) ? low = middle + 1 : high = middle;
    }
    return low;
  }

  In items;
  std::size_t count;
  Less less;
};

template <class In, class Less> auto sorted(In first, In last, Less less) {
  return sorted_items<decltype(raw(first)), Less>{raw(first), std::size_t(last - first), less};
}

/// Copies the items of `x` that have a partner in `y`, or those that have none. Equal items pair up in order.
template <class One, class Other, class Out> Out select_partnered(auto on, One x, Other y, bool wanted, Out to) {
  return to + on.select(x.items, x.count, raw(to), [=](std::size_t i) mutable {
    const auto item = at(x.items, i);
    return (i - x.lower_bound(item) < y.upper_bound(item) - y.lower_bound(item)) == wanted;
  });
}

/// Whether Weft's own merges and set operations apply, which take inputs of one type.
template <class P, class One, class Other>
concept alike_on_device = std::is_same_v<P, device_policy> && std::is_same_v<value_of<One>, value_of<Other>>;

template <class One, class Other, class Out, class Less>
Out combine_on_device(device_policy on, const weft::detail::algorithms::set_operation& operation, One first, One last,
                      Other second, Other end, Out to, Less less) {
  const weft::queue q = weft::queue_of(on.stream);
  auto a = stage(q, raw(first), last - first);
  auto b = stage(q, raw(second), end - second);
  const auto x = a.load(), y = b.load();
  // The caller's output need only hold the result.
  auto kept = on.temporary<value_of<One>>(operation.rule.most_kept(x.size(), y.size()));
  const std::size_t count = weft::detail::algorithms::run_set_operation(q, operation, x, y, kept, less);
  on.each(count, [from = kept.data(), out = raw(to)](std::size_t i) { out[i] = from[i]; });
  return to + count;
}

}  // namespace detail

// Each search takes one value, or a range of them and an output.
#define WEFT_THRUST_SEARCH(name, ...)                                                                           \
  template <detail::policy P, class In, class T, class Less = less<>>                                           \
  auto name(P on, In first, In last, const T& value, Less order = Less()) {                                     \
    const auto found = on.compute([items = detail::sorted(first, last, order),                                  \
                                   wanted = detail::loaded(value)]() mutable { return items.name(wanted); });   \
    return __VA_ARGS__;                                                                                         \
  }                                                                                                             \
  template <detail::policy P, class In, class Values, class Out, class Less = less<>>                           \
  Out name(P on, In first, In last, Values values, Values end, Out to, Less order = Less()) {                   \
    return thrust::transform(on, values, end, to,                                                               \
                             [items = detail::sorted(first, last, order)](                                      \
                                 const detail::value_of<Values>& value) mutable { return items.name(value); }); \
  }
WEFT_THRUST_SEARCH(lower_bound, first + found)
WEFT_THRUST_SEARCH(upper_bound, first + found)
WEFT_THRUST_SEARCH(binary_search, bool(found))
#undef WEFT_THRUST_SEARCH

template <detail::policy P, class In, class T, class Less = less<>>
pair<In, In> equal_range(P on, In first, In last, const T& value, Less order = Less()) {
  return {thrust::lower_bound(on, first, last, value, order), thrust::upper_bound(on, first, last, value, order)};
}

#define WEFT_THRUST_OF_TWO_RANGES(name)                                               \
  template <detail::policy P, class One, class Other, class Out, class Less = less<>> \
  Out name(P on, One first, One last, Other second, Other end, Out to, Less order = Less())

WEFT_THRUST_OF_TWO_RANGES(merge) {
  if constexpr (detail::alike_on_device<P, One, Other>) {
    const weft::queue q = weft::queue_of(on.stream);
    const std::size_t count = (last - first) + (end - second);
    detail::staged<detail::value_of<One>, decltype(detail::raw(to))> merged(q, detail::raw(to), count);
    weft::merge(q, detail::stage(q, detail::raw(first), last - first).load(),
                detail::stage(q, detail::raw(second), end - second).load(), merged.span(), order);
    merged.store();
    q.wait();
    return to + count;
  } else {
    // An item's place follows the items before it in its own range, and those that go before it from the other.
    on.each((last - first) + (end - second),
            [x = detail::sorted(first, last, order), y = detail::sorted(second, end, order),
             out = detail::raw(to)](std::size_t i) mutable {
              if (i < x.count) {
                const auto item = detail::at(x.items, i);
                out[i + y.lower_bound(item)] = item;
              } else {
                const auto item = detail::at(y.items, i - x.count);
                out[i - x.count + x.upper_bound(item)] = item;
              }
            });
    return to + (last - first) + (end - second);
  }
}
WEFT_THRUST_OF_TWO_RANGES(set_intersection) {
  if constexpr (detail::alike_on_device<P, One, Other>) {
    return detail::combine_on_device(on, weft::detail::algorithms::in_both, first, last, second, end, to, order);
  } else {
    return detail::select_partnered(on, detail::sorted(first, last, order), detail::sorted(second, end, order), true,
                                    to);
  }
}
WEFT_THRUST_OF_TWO_RANGES(set_difference) {
  if constexpr (detail::alike_on_device<P, One, Other>) {
    return detail::combine_on_device(on, weft::detail::algorithms::in_first, first, last, second, end, to, order);
  } else {
    return detail::select_partnered(on, detail::sorted(first, last, order), detail::sorted(second, end, order), false,
                                    to);
  }
}
WEFT_THRUST_OF_TWO_RANGES(set_union) {
  if constexpr (detail::alike_on_device<P, One, Other>) {
    return detail::combine_on_device(on, weft::detail::algorithms::in_either, first, last, second, end, to, order);
  } else {
    auto more = on.template temporary<detail::value_of<Other>>(end - second);
    return thrust::merge(on, first, last, more.data(),
                         thrust::set_difference(on, second, end, first, last, more.data(), order), to, order);
  }
}
WEFT_THRUST_OF_TWO_RANGES(set_symmetric_difference) {
  if constexpr (detail::alike_on_device<P, One, Other>) {
    return detail::combine_on_device(on, weft::detail::algorithms::in_one, first, last, second, end, to, order);
  } else {
    auto x = on.template temporary<detail::value_of<One>>(last - first);
    auto y = on.template temporary<detail::value_of<Other>>(end - second);
    return thrust::merge(on, x.data(), thrust::set_difference(on, first, last, second, end, x.data(), order), y.data(),
                         thrust::set_difference(on, second, end, first, last, y.data(), order), to, order);
  }
}
#undef WEFT_THRUST_OF_TWO_RANGES

template <detail::policy P, class One, class Other, class Values, class OtherValues, class OutKeys, class OutValues,
          class Less = less<>>
pair<OutKeys, OutValues> merge_by_key(P on, One first, One last, Other second, Other end, Values values,
                                      OtherValues other_values, OutKeys keys_to, OutValues values_to,
                                      Less order = Less()) {
  const auto x = make_zip_iterator(first, values);
  const auto y = make_zip_iterator(second, other_values);
  const auto out =
      thrust::merge(on, x, x + (last - first), y, y + (end - second), make_zip_iterator(keys_to, values_to),
                    [order](const auto& a, const auto& b) mutable { return order(get<0>(a), get<0>(b)); });
  return {get<0>(out.iterators), get<1>(out.iterators)};
}

WEFT_THRUST_BY_ITERATORS(sort)
WEFT_THRUST_BY_ITERATORS(sort_by_key)
WEFT_THRUST_BY_ITERATORS(stable_sort)
WEFT_THRUST_BY_ITERATORS(stable_sort_by_key)
WEFT_THRUST_BY_ITERATORS(lower_bound)
WEFT_THRUST_BY_ITERATORS(upper_bound)
WEFT_THRUST_BY_ITERATORS(binary_search)
WEFT_THRUST_BY_ITERATORS(equal_range)
WEFT_THRUST_BY_ITERATORS(merge)
WEFT_THRUST_BY_ITERATORS(merge_by_key)
WEFT_THRUST_BY_ITERATORS(set_intersection)
WEFT_THRUST_BY_ITERATORS(set_difference)
WEFT_THRUST_BY_ITERATORS(set_union)
WEFT_THRUST_BY_ITERATORS(set_symmetric_difference)

}  // namespace thrust
