// Stable sorts of many segments of one range.
#pragma once

#include <weft/algorithms/radix_segments.hpp>
#include <weft/algorithms/sort.hpp>

namespace weft::detail::algorithms {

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
        using order = decltype(order_of<Key>(false));
        buffer<Key> key_scratch(q, keys.size());
        buffer<Value> value_scratch(q, values.size());
        return sweep_segments<sweep_config(Tier, sizeof(typename order::word) + staged_bytes<moved>)>(
            config,
            radix_job<order, moved>{double_buffer_of<typename order::bits>(keys, key_scratch),
                                    double_buffer_of<moved>(values, value_scratch), keys.size(),
                                    order_of<Key>(descends<Less, Key>)},
            all);
      }
    }
    // A thread holds all its values while the group moves them.
    constexpr uint32_t max_rows = items_that_fit(256, sizeof(Value), 15);
    sort_segments_in<merge_config(Tier, merged_bytes<Key, Value>, max_rows)>(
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
