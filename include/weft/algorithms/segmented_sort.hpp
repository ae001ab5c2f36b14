// Stable sorts of many segments of one range.
#pragma once

#include <weft/algorithms/radix_segments.hpp>
#include <weft/algorithms/sort.hpp>

namespace weft::detail::algorithms {

template <class Key, class Value> constexpr tile_config segment_config(tier kind) {
  // A thread holds all its values while the group moves them.
  tile_config config = merge_config(kind, merged_bytes<Key, Value>, items_that_fit(256, sizeof(Value), 15));
  if (kind == tier::large && sizeof(Key) <= 4 && sizeof(Value) <= 4) config.resident_groups = has_values<Value> ? 3 : 5;
  return config;
}

template <class Key, class Value, class Offsets, class Less>
void sort_segments(const queue& q, std::span<Key> keys, std::span<Value> values, const Offsets& offsets,
                   const Less& less) {
  if (offsets.size() < 2) return;
  using moved = moved_as<Value>;
  const dispatch_config config(q);
  const segment_offsets<accessor_in<Offsets>> all{offsets.data(), offsets.size() - 1};
  dispatch_tier<std::max(sizeof(Key), sizeof(Value))>(config, [&]<tier Tier>() {
    if constexpr (orders_digits<Less, Key> && (Tier == tier::large || Tier == tier::small)) {
      if (prefers_sweeps(config, keys.size(), all.count)) {
        return with_radix_job(
            q, keys, values, descends<Less, Key>, [&]<class Order>(const radix_job<Order, moved>& job) {
              sweep_segments<sweep_config(Tier, sizeof(typename Order::word) + staged_bytes<moved>)>(config, job, all);
            });
      }
    }
    sort_segments_in<segment_config<Key, Value>(Tier)>(
        config, keyed{keys.data(), reinterpret_cast<moved*>(values.data())}, keys.size(), all, sort_order<Key>(less));
  });
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sorts the keys from `offsets[s]` up to `offsets[s + 1]` in place as `sort` does, for each `s`. If the offsets
/// decrease or pass the end of `keys`, nothing is written and the next wait throws.
template <any_range Keys, any_range Offsets, class Less = std::less<>>
void segmented_sort(const queue& q, Keys&& keys, Offsets&& offsets, Less less = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::segmented_sort");
  const auto sorted = checker.writes(keys, "the range of keys");
  const auto bounds = checker.reads(offsets, "the range of offsets");
  checker.require_disjoint(sorted, bounds);
  change_as_array(q, sorted, [&](auto array) { sort_segments(q, array, std::span<no_value>(), bounds, less); });
}

/// Sorts each segment of `keys` as `segmented_sort` does, and moves each of `values` with its key.
template <any_range Keys, any_range Values, any_range Offsets, class Less = std::less<>>
void segmented_sort_by_key(const queue& q, Keys&& keys, Values&& values, Offsets&& offsets, Less less = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::segmented_sort_by_key");
  const auto sorted = checker.writes(keys, "the range of keys");
  const auto moved = checker.writes(values, "the range of values");
  const auto bounds = checker.reads(offsets, "the range of offsets");
  checker.require_same_size(sorted, moved);
  checker.require_disjoint(sorted, moved, bounds);
  checker.require_disjoint(moved, bounds);
  change_as_array(q, sorted, [&](auto key_array) {
    change_as_array(q, moved, [&](auto value_array) { sort_segments(q, key_array, value_array, bounds, less); });
  });
}

}  // namespace weft
