// Stable sort by any comparison. Groups sort tiles, and then each pass merges sorted runs in pairs, cut into tiles by
// Odeh and others' merge path. An inconsistent comparison may lose items, which fails the sort, but every access stays
// within the arrays.
#pragma once

#include <weft/algorithms/radix_keys.hpp>

#include <stdexcept>

namespace weft::detail::algorithms {

/// Returns the tile configuration of the merge sort. An odd number of rows avoids bank conflicts.
constexpr tile_config merge_config(tier kind, size_t key_bytes) {
  switch (kind) {
    case tier::large:
    case tier::small: return {.tier = kind, .threads = 256, .rows = (items_that_fit(80, key_bytes + 4, 11) - 1) | 1};
    case tier::processor: return {.tier = kind, .iterations = 4096};
    default: return {.tier = kind, .iterations = 64};
  }
}

/// Fails the launch if a merge lost an item. Call it after a kernel's last barrier, where failing costs the other
/// threads nothing.
inline void require_every_item(bool kept_all) {
  if (!kept_all)
    throw std::invalid_argument("weft::sort: the comparison is no strict weak order, as when it meets NaN");
}

template <class Key, class Value> struct key_value_arrays {
  void copy(size_t place, const key_value_arrays& from, size_t index) const {
    overwrite(keys[place], from.keys[index]);
    copy_value(place, from, index);
  }
  void copy_value(size_t place, const key_value_arrays& from, size_t index) const {
    if constexpr (has_values<Value>) overwrite(values[place], from.values[index]);
  }

  Key* keys;
  Value* values;
};

/// Two sorted runs of an array, from `a` up to `a_end` and from `b` up to `b_end`.
template <class Index> struct run_pair {
  /// Returns the pair of runs, of `width` items each, that contains `position`.
  static run_pair around(Index position, Index width, Index size) {
    const Index first = position - position % (2 * width), middle = min_of(first + width, size);
    return {first, middle, middle, min_of(middle + width, size)};
  }

  /// Returns the position in the first run after `count` items have been merged.
  template <class Key, class Less> Index split(const Key* keys, Index count, const Less& less) const {
    Index low = count - min_of(count, b_end - b), high = min_of(count, a_end - a);
    while (low < high) {
      const Index middle = (low + high) / 2;
      if (less(keys[b + count - 1 - middle], keys[a + middle])) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return a + low;
  }

  Index a, a_end, b, b_end;
};

template <class Key, class Less>
void find_splits(const Key* keys, size_t size, size_t width, uint32_t tile_items, Less less, std::span<size_t> splits) {
  const size_t tile = global_id().x;
  if (tile >= splits.size()) return;
  const auto runs = run_pair<size_t>::around(tile * tile_items, width, size);
  splits[tile] = runs.split(keys, tile * tile_items - runs.a, less);
}

struct tile_sources {
  run_pair<size_t> runs;
  bool adjoin_next;  ///< Whether the next tile's runs start where these runs end.
};

/// Returns the parts of two runs from which the group's tile of the output is merged.
template <tile_config S> tile_sources sources_of_tile(const size_t* splits, size_t width, size_t size) {
  const size_t first = size_t{group_id().x} * S.items(), count = min_of(size - first, S.items());
  const auto runs = run_pair<size_t>::around(first, width, size);
  const size_t a = splits[group_id().x], b = runs.b + first - a;
  const size_t a_end = first + count == runs.b_end ? runs.a_end : splits[group_id().x + 1];
  const size_t taken = min_of(a_end - min_of(a, a_end), count);
  return {{a, a + taken, b, b + count - taken}, a + taken == a_end};
}

/// Merges two runs in one thread, from both ends at once: the two chains of loads overlap, and neither has a branch to
/// mispredict. Returns false if both ends took the same item.
template <class Arrays, class Less>
bool merge_serially(const Arrays& from, run_pair<size_t> runs, const Arrays& to, size_t front, const Less& less) {
  auto& [a, a_end, b, b_end] = runs;
  size_t back = front + (a_end - a) + (b_end - b);
  while (a < a_end && b < b_end) {
    for (size_t iterations = min_of(a_end - a, b_end - b); iterations != 0; --iterations) {
      const size_t b_leads = less(from.keys[b], from.keys[a]) ? 1 : 0;
      const size_t a_trails = less(from.keys[b_end - 1], from.keys[a_end - 1]) ? 1 : 0;
      to.copy(front++, from, a ^ ((a ^ b) & (0 - b_leads)));
      to.copy(--back, from, (b_end ^ ((a_end ^ b_end) & (0 - a_trails))) - 1);
      a += 1 - b_leads;
      b += b_leads;
      a_end -= a_trails;
      b_end -= 1 - a_trails;
    }
  }
  for (size_t rest = a < a_end ? a : b; front < back;) to.copy(front++, from, rest++);
  return a <= a_end && b <= b_end;
}

/// A tile in shared memory, with the index that each key came from. A thread owns `S.rows` neighbouring positions.
template <tile_config S, class Key, class Value> class merge_stage {
 public:
  using arrays = key_value_arrays<Key, Value>;

  /// Loads a tile of `count` keys. `index(i)` is where the tile's `i`th item lies in `from`.
  template <class Index> merge_stage(const arrays& from, uint32_t count, const Index& index) : count_(count) {
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) mine_.set(r, from.keys[index(min_of(striped(r), count - 1))]);
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) {
      overwrite(keys_[striped(r)], mine_[r]);
      if constexpr (has_values<Value>) origins_[striped(r)] = striped(r);
    }
    group::barrier();
  }

  static uint32_t first() { return local_id().x * S.rows; }

  /// Sorts the thread's own keys by odd-even transposition, which is stable.
  template <class Less> void sort_own(const Less& less) {
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) set_row(r, keys_[first() + r], first() + r);
#pragma unroll
    for (uint32_t round = 0; round < S.rows; ++round) {
#pragma unroll
      for (uint32_t r = round % 2; r + 1 < S.rows; r += 2) {
        const Key a = mine_[r], b = mine_[r + 1];
        const uint32_t from_a = my_origins_[r], from_b = my_origins_[r + 1];
        const bool swaps = first() + r + 1 < count_ && less(b, a);
        set_row(r, swaps ? Key(b) : Key(a), swaps ? from_b : from_a);
        set_row(r + 1, swaps ? Key(a) : Key(b), swaps ? from_a : from_b);
      }
    }
    group::barrier();
    store_to_shared();
  }

  /// Merges the thread's share of two neighbouring runs into its own positions.
  template <class Less> void merge(const run_pair<uint32_t>& runs, const Less& less) {
    const uint32_t skipped = min_of(first(), runs.b_end) - runs.a, last = count_ - 1;
    uint32_t a = runs.split(keys_, skipped, less), b = runs.b + skipped - (a - runs.a);
    starts_[local_id().x] = a;
    Key next_a = keys_[min_of(a, last)], next_b = keys_[min_of(b, last)];
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) {
      const bool takes_b = b < runs.b_end && (a >= runs.a_end || less(next_b, next_a));
      const uint32_t taken = takes_b ? b++ : a++;
      set_row(r, takes_b ? Key(next_b) : Key(next_a), has_values<Value> ? origins_[min_of(taken, last)] : 0);
      const Key next = keys_[min_of(taken + 1, last)];
      overwrite(next_a, takes_b ? Key(next_a) : Key(next));
      overwrite(next_b, takes_b ? Key(next) : Key(next_b));
    }
    group::barrier();
    if (first() + S.rows < runs.b_end) gaps_ |= starts_[local_id().x + 1] ^ a;
    store_to_shared();
  }

  /// Whether every merge kept all items, which is so if the next thread always started where this thread ended.
  bool kept_all() const { return gaps_ == 0; }

  template <class Index> void write(const arrays& to, size_t start, const arrays& from, const Index& index) const {
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) {
      if (striped(r) >= count_) continue;
      overwrite(to.keys[start + striped(r)], keys_[striped(r)]);
      if constexpr (has_values<Value>) to.copy_value(start + striped(r), from, index(origins_[striped(r)]));
    }
  }

 private:
  static uint32_t striped(uint32_t row) { return row * S.threads + local_id().x; }

  void set_row(uint32_t row, const Key& key, uint32_t origin) {
    mine_.set(row, key);
    my_origins_[row] = origin;
  }

  /// Writes the thread's keys to shared memory. A barrier must come first, since other threads read those positions.
  void store_to_shared() {
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) {
      overwrite(keys_[first() + r], mine_[r]);
      if constexpr (has_values<Value>) origins_[first() + r] = my_origins_[r];
    }
    group::barrier();
  }

  Key* keys_ = shared<raw_array<Key, S.items()>>().data();
  uint32_t* origins_ = shared<uint32_t[has_values<Value> ? S.items() : 1]>();
  uint32_t* starts_ = shared<uint32_t[S.threads]>();
  uint32_t count_, gaps_ = 0;
  raw_array<Key, S.rows> mine_;
  uint32_t my_origins_[S.rows];
};

/// Sorts each tile of `from` into `to`. It may overwrite `from`.
template <tile_config S, class Key, class Value, class Less>
void sort_tiles(key_value_arrays<Key, Value> from, key_value_arrays<Key, Value> to, size_t size, Less less) {
  declare_kernel<S>();
  const size_t first = size_t{group_id().x} * S.items();
  const auto count = static_cast<uint32_t>(min_of(size - first, S.items()));
  if constexpr (S.streams()) {
    bool kept_all = true;
    const auto merge_all = [&](const auto& source, const auto& target, size_t width) {
      for (size_t a = first; a < first + count; a += 2 * width) {
        const size_t b = min_of(a + width, first + count);
        kept_all &= merge_serially(source, {a, b, b, min_of(b + width, first + count)}, target, a, less);
      }
    };
    for (size_t width = 1;; width *= 4) {
      merge_all(from, to, width);
      if (2 * width >= count) break;
      merge_all(to, from, 2 * width);
    }
    require_every_item(kept_all);
  } else {
    const auto index = [&](uint32_t i) { return first + i; };
    merge_stage<S, Key, Value> stage(from, count, index);
    stage.sort_own(less);
    for (uint32_t threads = 1; threads * S.rows < count; threads *= 2) {
      const uint32_t a = min_of((local_id().x & ~(2 * threads - 1)) * S.rows, count);
      const uint32_t b = min_of(a + threads * S.rows, count);
      stage.merge({a, b, b, min_of(b + threads * S.rows, count)}, less);
    }
    stage.write(to, first, from, index);
    require_every_item(stage.kept_all());
  }
}

template <tile_config S, class Key, class Value, class Less>
void merge_tiles(key_value_arrays<Key, Value> from, key_value_arrays<Key, Value> to, size_t size, size_t width,
                 const size_t* splits, Less less) {
  declare_kernel<S>();
  const size_t first = size_t{group_id().x} * S.items();
  const tile_sources sources = sources_of_tile<S>(splits, width, size);
  const run_pair<size_t>& runs = sources.runs;
  if constexpr (S.streams()) {
    require_every_item(merge_serially(from, runs, to, first, less) && sources.adjoin_next);
  } else {
    const auto of_a = static_cast<uint32_t>(runs.a_end - runs.a),
               count = of_a + static_cast<uint32_t>(runs.b_end - runs.b);
    const auto index = [&](uint32_t i) { return (i < of_a ? runs.a : runs.b - of_a) + i; };
    merge_stage<S, Key, Value> stage(from, count, index);
    stage.merge({0, of_a, of_a, count}, less);
    stage.write(to, first, from, index);
    require_every_item(stage.kept_all() && sources.adjoin_next);
  }
}

template <tile_config S, class Key, class Value, class Less>
void merge_sort_in(const dispatch_config& config, double_buffer<Key> keys, double_buffer<Value> values, size_t size,
                   const Less& less) {
  const size_t tiles = divide_up(size, S.items());
  buffer<size_t> splits(config.q, tiles);
  key_value_arrays<Key, Value> from{keys.scratch, values.scratch}, to{keys.primary, values.primary};
  config.q.launch<sort_tiles<S, Key, Value, Less>>(grid_of<S>(tiles), to, from, size, less);
  for (size_t width = S.items(); width < size; width *= 2) {
    config.q.launch<find_splits<Key, Less>>(threads(tiles), from.keys, size, width, S.items(), less, splits);
    config.q.launch<merge_tiles<S, Key, Value, Less>>(grid_of<S>(tiles), from, to, size, width, splits, less);
    std::swap(from, to);
  }
  if (from.keys == keys.primary) return;
  config.q.copy_async(std::span(keys.scratch, size), std::span(keys.primary, size));
  if constexpr (has_values<Value>)
    config.q.copy_async(std::span(values.scratch, size), std::span(values.primary, size));
}

}  // namespace weft::detail::algorithms
