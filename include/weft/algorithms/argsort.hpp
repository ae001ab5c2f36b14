// The permutation that would sort a range.
#pragma once

#include <weft/algorithms/sort.hpp>
#include <weft/algorithms/sort_order.hpp>

namespace weft::detail::algorithms {

/// Returns a copy of `items`, which is sorted if `needs_keys`. Unless `origins` is of `no_value`, it gets the index
/// that each item came from.
template <class Items, class Index, class Less, class Key = item_in<Items>>
buffer<Key> sorted_copy(const dispatch_config& config, const Items& items, std::span<Index> origins, const Less& less,
                        bool needs_keys) {
  buffer<Key> keys(config.q, items.size());
  copy_items(config.q, items, keys.span());
  if constexpr (has_values<Index>) generate(config.q, origins, [](size_t i) { return i; });
  algorithms::sort(config, keys.span(), origins, less, needs_keys);
  return keys;
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sets `indices[i]` to the index of the key that `sort` would move to position `i`. The keys do not change. The call
/// does not wait.
template <any_range Keys, any_range Indices, class Less = std::less<>>
void argsort(const queue& q, Keys&& keys, Indices&& indices, Less less = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::argsort");
  const auto items = checker.reads(keys, "the range of keys");
  const auto origins = checker.writes(indices, "the range of indices");
  checker.require_same_size(items, origins);
  checker.require_disjoint(origins, items);
  if (items.empty()) return;
  require_countable(checker, origins, items.size() - 1);
  change_as_array(q, origins, [&](auto array) { sorted_copy(dispatch_config(q), items, array, less, false); });
}

}  // namespace weft
