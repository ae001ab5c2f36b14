// Cuts the merge of two sorted runs into independent parts, by Odeh and others' merge path, and merges a part in one
// thread. Unsorted runs may lose items, which these functions report, but every access stays within the runs.
#pragma once

#include <weft/algorithms/partition_point.hpp>
#include <weft/algorithms/sort_order.hpp>

namespace weft::detail::algorithms {

/// The accessors of keys and of the values that move with them.
template <class Keys, class Values = no_value*> struct keyed {
  using key = item_of<Keys>;
  using value = item_of<Values>;

  keyed operator+(size_t offset) const {
    const auto by = static_cast<ptrdiff_t>(offset);
    return {keys + by, has_values<value> ? Values(values + by) : Values(values)};
  }

  Keys keys;
  Values values = {};
};

template <class Keys> keyed(Keys) -> keyed<Keys>;
template <class Keys, class Values> keyed(Keys, Values) -> keyed<Keys, Values>;

/// Returns `b[j]` if `takes_b`, and otherwise `a[i]`. Only that item is read.
template <class A, class B, class Index> item_of<A> either(bool takes_b, const A& a, Index i, const B& b, Index j) {
  if constexpr (std::is_pointer_v<A> && std::is_same_v<A, B>) {
    return *(takes_b ? b + j : a + i);
  } else {
    return takes_b ? load_item(b, j) : load_item(a, i);
  }
}

/// Two sorted runs, from `a` up to `a_end` in one array and from `b` up to `b_end` in the same or another array.
template <class Index> struct run_pair {
  /// Returns the pair of neighbouring runs, of `width` items each, that contains `position`.
  static run_pair around(Index position, Index width, Index size) {
    const Index first = position - position % (2 * width), middle = min_of(first + width, size);
    return {first, middle, middle, min_of(middle + width, size)};
  }

  Index size() const { return (a_end - a) + (b_end - b); }

  /// Returns the position in the first run after `count` items have been merged. A `Stride` is for long searches in
  /// global memory: those for its multiples start by reading the same few items, which stay in the cache.
  template <uint32_t Stride = 1, class A, class B, class Less>
  Index split(const A& a_keys, const B& b_keys, Index count, const Less& less) const {
    const auto is_taken = [&](Index i) {
      return !less(load_item(b_keys, b + count - 1 - i), load_item(a_keys, a + i));
    };
    Index low = count - min_of(count, b_end - b), high = min_of(count, a_end - a);
    if constexpr (Stride > 1) {
      const Index steps = wide_partition_point(divide_up(low, Stride), divide_up(high, Stride),
                                               [&](Index step) { return is_taken(step * Stride); });
      if (steps * Stride >= low + Stride) low = (steps - 1) * Stride + 1;
      return a + wide_partition_point(low, min_of(high, steps * Stride), is_taken);
    }
    return a + partition_point(low, high, is_taken);
  }

  Index a, a_end, b, b_end;
};

/// The parts of two runs from which one tile of the output is merged.
struct tile_sources {
  /// Takes the splits after `skipped` items and after `count` more.
  tile_sources(const run_pair<size_t>& whole, size_t skipped, size_t count, size_t split, size_t next_split) {
    const size_t b = whole.b + skipped - (split - whole.a),
                 taken = min_of(next_split - min_of(split, next_split), count);
    runs = {split, split + taken, b, b + count - taken};
    adjoin_next = runs.a_end == next_split;
  }

  run_pair<size_t> runs;
  bool adjoin_next;  ///< Whether the next tile's runs start where these runs end.
};

/// Merges two runs in one thread, from both ends at once: the two chains of loads overlap, and neither has a branch to
/// mispredict. Returns false if both ends took the same item.
template <class A, class B, class To, class Less>
bool merge_serially(const A& first, const B& second, run_pair<size_t> runs, const To& to, const Less& less) {
  const auto put = [&](size_t place, bool takes_b, size_t i, size_t j) {
    store_as(to.keys, place, either(takes_b, first.keys, i, second.keys, j));
    if constexpr (has_values<typename A::value>)
      store_as(to.values, place, either(takes_b, first.values, i, second.values, j));
  };
  const auto b_is_less = [&](size_t i, size_t j) -> size_t {
    return less(load_item(second.keys, j), load_item(first.keys, i)) ? 1 : 0;
  };
  auto& [a, a_end, b, b_end] = runs;
  size_t front = 0, back = runs.size();
  while (a < a_end && b < b_end) {
    for (size_t iterations = min_of(a_end - a, b_end - b); iterations != 0; --iterations) {
      const size_t b_leads = b_is_less(a, b), a_trails = b_is_less(a_end - 1, b_end - 1);
      put(front++, b_leads != 0, a, b);
      put(--back, a_trails == 0, a_end - 1, b_end - 1);
      a += 1 - b_leads;
      b += b_leads;
      a_end -= a_trails;
      b_end -= 1 - a_trails;
    }
  }
  if (a > a_end || b > b_end) return false;
  for (; a < a_end; ++a) put(front++, false, a, b);
  for (; b < b_end; ++b) put(front++, true, a, b);
  return true;
}

}  // namespace weft::detail::algorithms
