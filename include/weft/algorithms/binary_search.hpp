// Searches a sorted range for many needles at once.
#pragma once

#include <weft/algorithms/items.hpp>
#include <weft/algorithms/ranges.hpp>
#include <weft/algorithms/sort_order.hpp>

namespace weft::detail::algorithms {

/// Returns how many of `size` items satisfy `is_before`, given that it is one of the `outcomes` numbers from `first`.
/// Every thread takes the same number of steps, and none has a branch.
template <class Index, class Items, class IsBefore>
Index narrow_down(const Items& items, Index size, Index first, Index outcomes, const IsBefore& is_before) {
  first = min_of(first, size + 1 - outcomes);
  // Indices of 32 bits take fewer instructions.
  constexpr Index limit = sizeof(Index) > 4 ? 1U << 30 : 1;
  for (; outcomes > limit; outcomes -= outcomes / 2)
    first += is_before(load_item(items, first + outcomes / 2 - 1)) ? outcomes / 2 : 0;
  if constexpr (limit > 1) {
    const auto left = static_cast<uint32_t>(outcomes);
    first += narrow_down(items + static_cast<ptrdiff_t>(first), left - 1, 0U, left, is_before);
  }
  return first;
}

/// A tree over a sorted range. Its lowest level has the last item of each block of the range, and each higher level the
/// last item of each node below. A node is one read from memory, where halving would take three or more.
template <class T> struct search_index {
  static constexpr uint32_t node_bits = std::bit_width(items_that_fit(32, sizeof(T), 16, 2)) - 1;
  static constexpr uint32_t node_items = 1 << node_bits;

  uint32_t level_size(uint32_t level) const { return blocks >> level * node_bits; }
  /// The items from one level's start to the next's, in whole nodes.
  uint32_t level_pitch(uint32_t level) const { return (level_size(level) | (node_items - 1)) + 1; }

  /// Returns the position in the range from which an item of the tree is copied.
  size_t origin(uint32_t item, size_t size) const {
    uint32_t level = levels - 1;
    while (item >= level_pitch(level)) item -= level_pitch(level--);
    return min_of((size_t{item} + 1) << (block_bits + level * node_bits), size) - 1;
  }

  /// Returns the number of blocks whose items all satisfy `is_before`.
  template <class IsBefore> uint32_t blocks_before(const IsBefore& is_before) const {
    uint32_t level = levels - 1, start = level_pitch(level);
    uint32_t found = narrow_down(nodes, level_size(level), 0U, level_size(level) + 1, is_before);
    for (; level-- != 0; start += level_pitch(level))
      found = narrow_down(nodes + start, level_size(level), found * node_items, node_items, is_before);
    return found;
  }

  T* nodes = nullptr;  ///< The levels, from the highest down.
  uint32_t blocks = 0, block_bits = 0, levels = 0;
};

/// Builds an index with fewer items than there are needles, unless the search is too small to repay that.
template <class Sorted, class T = item_in<Sorted>>
search_index<T> make_index(const dispatch_config& config, const Sorted& sorted, size_t needles, buffer<T>& storage) {
  using index = search_index<T>;
  index tree{.block_bits = index::node_bits};
  while (sorted.size() >> tree.block_bits > min_of(needles / 8, 1U << 30)) ++tree.block_bits;
  tree.blocks = static_cast<uint32_t>(sorted.size() >> tree.block_bits);
  if (index::node_bits < 2 || needles < config.min_indexed_needles || tree.blocks <= config.min_indexed_needles >> 8)
    return {};
  size_t items = 0;
  do items += tree.level_pitch(tree.levels);
  while (tree.level_size(tree.levels++) >= 4 * index::node_items);
  storage = buffer<T>(config.q, items);
  tree.nodes = storage.data();
  config.q.for_each(items, [tree, from = sorted.data(), size = sorted.size()](size_t i) {
    overwrite(tree.nodes[i], from[tree.origin(static_cast<uint32_t>(i), size)]);
  });
  return tree;
}

enum class search_result : std::uint8_t { lower_bound, upper_bound, is_present };

template <search_result Result, class Sorted, class Needles, class Out, class Less>
void search_sorted(const queue& q, const char* name, Sorted& sorted, Needles& needles, Out& out, const Less& less) {
  const argument_checker checker(q, name);
  const auto items = checker.reads(sorted, "the sorted range");
  const auto wanted = checker.reads(needles, "the range of needles");
  const auto found = checker.writes(out);
  checker.in_place(found, wanted);
  checker.require_disjoint(found, items);
  using T = item_in<decltype(items)>;
  using needle_type = item_in<decltype(wanted)>;
  if constexpr (Result != search_result::is_present) require_countable(checker, found, items.size());

  buffer<T> storage;
  const search_index<T> tree = make_index(dispatch_config(q), items, wanted.size(), storage);
  q.for_each(wanted.size(), [tree, from = items.data(), size = items.size(), needle_at = wanted.data(),
                             to = found.data(), order = sort_order<T, needle_type>(less)](size_t i) {
    const needle_type needle = needle_at[i];
    const auto is_before = [&](const T& item) -> bool {
      if constexpr (Result == search_result::upper_bound) {
        return !order(needle, item);
      } else {
        return order(item, needle);
      }
    };
    const bool has_index = tree.levels != 0;
    const size_t place =
        narrow_down(from, size, has_index ? size_t{tree.blocks_before(is_before)} << tree.block_bits : 0,
                    has_index ? size_t{1} << tree.block_bits : size + 1, is_before);
    if constexpr (Result == search_result::is_present) {
      store_as(to, i, place != size && !order(needle, load_item(from, place)));
    } else {
      store_as(to, i, place);
    }
  });
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sets `out[i]` to the number of items in `sorted` that are less than `needles[i]`. `out` may be `needles`. The call
/// does not wait.
template <any_range Sorted, any_range Needles, any_range Out, class Less = std::less<>>
void lower_bound(const queue& q, Sorted&& sorted, Needles&& needles, Out&& out, Less less = {}) {
  using namespace detail::algorithms;
  search_sorted<search_result::lower_bound>(q, "weft::lower_bound", sorted, needles, out, less);
}

/// Sets `out[i]` to the number of items in `sorted` that are not greater than `needles[i]`. `out` may be `needles`. The
/// call does not wait.
template <any_range Sorted, any_range Needles, any_range Out, class Less = std::less<>>
void upper_bound(const queue& q, Sorted&& sorted, Needles&& needles, Out&& out, Less less = {}) {
  using namespace detail::algorithms;
  search_sorted<search_result::upper_bound>(q, "weft::upper_bound", sorted, needles, out, less);
}

/// Sets `out[i]` to whether `sorted` has an item that is equivalent to `needles[i]`. `out` may be `needles`. The call
/// does not wait.
template <any_range Sorted, any_range Needles, any_range Out, class Less = std::less<>>
void binary_search(const queue& q, Sorted&& sorted, Needles&& needles, Out&& out, Less less = {}) {
  using namespace detail::algorithms;
  search_sorted<search_result::is_present>(q, "weft::binary_search", sorted, needles, out, less);
}

}  // namespace weft
