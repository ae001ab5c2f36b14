// Stable sorts. Numbers in their natural order use a radix sort, and everything else uses a merge sort.
#pragma once

#include <weft/algorithms/elementwise.hpp>
#include <weft/algorithms/merge_sort.hpp>
#include <weft/algorithms/radix_chunks.hpp>
#include <weft/algorithms/radix_sweep.hpp>

namespace weft::detail::algorithms {

template <class Order, class Value> void radix_sort(const dispatch_config& config, const radix_job<Order, Value>& job) {
  constexpr size_t item_bytes = sizeof(typename Order::word) + staged_bytes<Value>;
  dispatch_tier<1>(config, [&]<tier Tier>() {
    if constexpr (Tier == tier::large && staged_bytes<Value> != 0)
      if (config.is_huge(job.size)) return sort_by_sweeps<sweep_config(tier::huge, item_bytes)>(config, job);
    // Vulkan has no way to limit a kernel's registers, and more of the smaller groups fit on a compute unit.
    if constexpr (Tier == tier::large && item_bytes == 4)
      if (config.runs_on(target::vulkan)) return sort_by_sweeps<sweep_config(tier::small, item_bytes)>(config, job);
    if constexpr (Tier == tier::large || Tier == tier::small) {
      sort_by_sweeps<sweep_config(Tier, item_bytes)>(config, job);
    } else {
      sort_chunks<Tier>(config, job);
    }
  });
}

/// The type as which a sort moves its values. It never inspects them, so values of one size share their kernels.
template <class Value>
using moved_as = std::conditional_t<has_values<Value> && sizeof(Value) == alignof(Value) && sizeof(Value) <= 8,
                                    unsigned_of<sizeof(Value)>, Value>;

template <class To, class T> double_buffer<To> double_buffer_of(std::span<T> own, buffer<T>& scratch) {
  return {reinterpret_cast<To*>(own.data()), reinterpret_cast<To*>(scratch.data())};
}

/// Calls `run(job)` with the job of a radix sort, and holds its scratch arrays meanwhile.
template <class Key, class Value, class Run>
void with_radix_job(const queue& q, std::span<Key> keys, std::span<Value> values, bool descending, const Run& run) {
  using order = decltype(order_of<Key>(false));
  buffer<Key> key_scratch(q, keys.size());
  buffer<Value> value_scratch(q, values.size());
  run(radix_job<order, moved_as<Value>>{double_buffer_of<typename order::bits>(keys, key_scratch),
                                        double_buffer_of<moved_as<Value>>(values, value_scratch), keys.size(),
                                        order_of<Key>(descending)});
}

/// Unless `needs_keys`, the keys may end in any state.
template <class Key, class Value, class Less>
void sort(const dispatch_config& config, std::span<Key> keys, std::span<Value> values, const Less& less,
          bool needs_keys = true) {
  if (keys.size() < 2) return;
  if constexpr (orders_digits<Less, Key>) {
    with_radix_job(config.q, keys, values, descends<Less, Key>, [&](auto job) {
      job.needs_keys = needs_keys;
      radix_sort(config, job);
    });
  } else {
    buffer<Key> key_scratch(config.q, keys.size());
    buffer<Value> value_scratch(config.q, values.size());
    const auto moved = double_buffer_of<moved_as<Value>>(values, value_scratch);
    dispatch_tier<sizeof(Key)>(config, [&]<tier Tier>() {
      merge_sort_in<merge_config(Tier, sizeof(Key))>(config, double_buffer_of<Key>(keys, key_scratch), moved,
                                                     keys.size(), callable<Less>{less});
    });
  }
}

/// Calls `change(span)` with an operand's items. Those of a lazy operand are copied to an array, and back afterwards.
template <class Operand, class Change>
void change_as_array(const queue& q, const Operand& items, const Change& change) {
  if constexpr (std::is_pointer_v<accessor_in<Operand>>) {
    change(std::span(items.data(), items.size()));
  } else {
    buffer<item_in<Operand>> array(q, items.size());
    copy_items(q, items, array.span());
    change(array.span());
    copy_items(q, array.span(), items);
  }
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sorts `keys` in place by `projection(key)`, and keeps equal keys in their order. With `std::less` or `std::greater`,
/// the two zeros are equal and NaNs come last. The call does not wait.
template <any_range Keys, class Less = std::less<>, class Projection = std::identity>
void sort(const queue& q, Keys&& keys, Less less = {}, Projection projection = {}) {
  using namespace detail::algorithms;
  const auto items = argument_checker(q, "weft::sort").writes(keys, "the range of keys");
  change_as_array(q, items, [&](auto array) {
    if constexpr (std::is_same_v<Projection, std::identity>) {
      detail::algorithms::sort(dispatch_config(q), array, std::span<no_value>(), less);
    } else {
      const auto parts = projected(items, projection);
      buffer<item_in<decltype(parts)>> copies(q, items.size());
      copy_items(q, parts, copies.span());
      detail::algorithms::sort(dispatch_config(q), copies.span(), array, less);
    }
  });
}

/// Sorts `keys` in place as `sort` does, and moves each of `values` with its key. The call does not wait.
template <any_range Keys, any_range Values, class Less = std::less<>>
void sort_by_key(const queue& q, Keys&& keys, Values&& values, Less less = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::sort_by_key");
  const auto sorted = checker.writes(keys, "the range of keys");
  const auto moved = checker.writes(values, "the range of values");
  checker.require_same_size(sorted, moved);
  checker.require_disjoint(sorted, moved);
  change_as_array(q, sorted, [&](auto key_array) {
    change_as_array(q, moved, [&](auto value_array) {
      detail::algorithms::sort(dispatch_config(q), key_array, value_array, less);
    });
  });
}

}  // namespace weft
