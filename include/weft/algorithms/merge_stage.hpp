// Sorts and merges one tile, in a group's shared memory or in one thread.
#pragma once

#include <weft/algorithms/merge_path.hpp>

namespace weft::detail::algorithms {

/// Returns the tile configuration of a kernel that merges, where an item takes `item_bytes` of shared memory. An odd
/// number of rows avoids bank conflicts.
constexpr tile_config merge_config(tier kind, size_t item_bytes, uint32_t max_rows) {
  switch (kind) {
    case tier::large:
    case tier::small:
      return {.tier = kind,
              .threads = 256,
              .rows = (items_that_fit(kind == tier::large ? 160 : 104, item_bytes, max_rows) - 1) | 1};
    case tier::processor: return {.tier = kind, .iterations = 4096};
    default: return {.tier = kind, .iterations = 64};
  }
}

/// The shared memory that a key takes in a `merge_stage`.
template <class Key, class Value> inline constexpr size_t merged_bytes = sizeof(Key) + (has_values<Value> ? 4 : 0);

/// Copies the keys `key_at(row)` to the thread's place in each row of shared memory, and waits for the group.
template <tile_config S, class Key, class KeyAt> void stage_rows(Key* stage, const KeyAt& key_at) {
  raw_array<Key, S.rows> loaded;
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) loaded.set(r, key_at(r));
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) overwrite(stage[r * S.threads + local_id().x], loaded[r]);
  group::barrier();
}

/// Reads two runs as one sequence.
template <class A, class B> auto joined(const A& a, const B& b, const run_pair<size_t>& runs) {
  return [first = a + static_cast<ptrdiff_t>(runs.a), second = b + static_cast<ptrdiff_t>(runs.b),
          of_a = static_cast<uint32_t>(runs.a_end - runs.a)](uint32_t i) {
    return either(i >= of_a, first, i, second, i - min_of(i, of_a));
  };
}

/// Copies two runs to shared memory, followed by at least one copy of the last key if there is room.
template <tile_config S, class Key, class A, class B>
void stage_runs(Key* stage, const A& a, const B& b, const run_pair<size_t>& runs) {
  const auto of_a = static_cast<uint32_t>(runs.a_end - runs.a), count = static_cast<uint32_t>(runs.size());
  const uint32_t me = local_id().x;
  const auto key_at = [&](uint32_t i) { return joined(a, b, runs)(min_of(i, count - 1)); };
  if (count < S.items() - S.threads) {
#pragma unroll 1
    for (uint32_t i = me; i <= count; i += S.threads) overwrite(stage[i], key_at(i));
    return group::barrier();
  }
  const auto in_a = static_cast<ptrdiff_t>(runs.a + me), in_b = static_cast<ptrdiff_t>(runs.b + me) - of_a;
  stage_rows<S>(stage, [&](uint32_t r) {
    const uint32_t row = r * S.threads;
    return r + 1 == S.rows ? key_at(row + me) : either(row + me >= of_a, a, in_a + row, b, in_b + row);
  });
}

/// A tile in shared memory, with the position that each key came from. A thread owns `S.rows` neighbouring positions.
template <tile_config S, class Key, class Value> class merge_stage {
 public:
  template <class Keys> merge_stage(const Keys& keys, uint32_t count) : count_(count) {
    stage_rows<S>(keys_, [&](uint32_t row) { return load_clamped(keys, striped(row), count); });
  }
  template <class A, class B> merge_stage(const A& a, const B& b, const run_pair<size_t>& runs) : count_(runs.size()) {
    stage_runs<S>(keys_, a, b, runs);
  }

  static uint32_t first() { return local_id().x * S.rows; }

  /// Sorts each segment of the tile. Bit `r` of `heads` says that one starts at the thread's position `r`, and
  /// `straddling(runs)` narrows two neighbouring runs to the segment that lies in both, which has at most `longest`
  /// items.
  template <class Less, class Straddling>
  void sort(const Less& less, uint32_t heads, uint32_t longest, const Straddling& straddling) {
    sort_own(less, heads);
    bool is_last = false;
    for (uint32_t threads = 1; threads * S.rows < count_ && !is_last; threads *= 2) {
      // Once no segment reaches the middle of a run, one round merges at all the remaining borders.
      is_last = longest <= threads / 2 * S.rows + 1;
      const uint32_t me = local_id().x, reach = (is_last ? threads / 2 : threads) * S.rows;
      const uint32_t border = ((is_last ? me + threads / 2 : me | threads) & ~(threads - 1)) * S.rows;
      const uint32_t b = min_of(border, count_), b_end = border == 0 ? 0 : min_of(border + reach, count_);
      merge<false>(straddling(run_pair<uint32_t>{min_of(border - reach, b), b, b, b_end}), less);
    }
  }

  /// Merges the thread's share of two neighbouring runs into its own positions. With `IsWholeTile`, the runs are the
  /// tile as it was loaded. Otherwise they may start and end among a thread's positions.
  template <bool IsWholeTile, class Less> void merge(const run_pair<uint32_t>& runs, const Less& less) {
    const bool takes_part = first() < runs.b_end && (IsWholeTile || (first() + S.rows > runs.a && runs.b < runs.b_end));
    const uint32_t last = count_ - 1;
    uint32_t a = 0;
    if (takes_part) {
      const uint32_t skipped = first() - min_of(first(), runs.a), split = runs.split(keys_, keys_, skipped, less);
      uint32_t b = runs.b + skipped - (split - runs.a);
      starts_[local_id().x] = a = IsWholeTile ? split : min_of(split, first());
      Key next_a = keys_[min_of(a, last)], next_b = keys_[min_of(b, last)];
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) {
        const bool takes_b = a >= runs.a_end || (b < runs.b_end && a >= runs.a && less(next_b, next_a));
        const uint32_t taken = takes_b ? b++ : a++;
        set_row(r, takes_b ? Key(next_b) : Key(next_a),
                has_values<Value> && !IsWholeTile ? origins_[min_of(taken, last)] : taken);
        const Key next = keys_[min_of(taken + 1, last)];
        overwrite(next_a, takes_b ? Key(next_a) : Key(next));
        overwrite(next_b, takes_b ? Key(next) : Key(next_b));
      }
    }
    group::barrier();
    if (takes_part) {
      if (first() + S.rows < runs.b_end) gaps_ |= starts_[local_id().x + 1] ^ a;
      store_to_shared();
    }
    group::barrier();
  }

  /// Whether every merge kept all items, which is so if the next thread always started where this thread ended.
  bool kept_all() const { return gaps_ == 0; }

  /// Writes the tile. `value_at(i)` is the value of the key that was loaded at position `i`, and with `InPlace` it may
  /// lie in `to`.
  template <bool InPlace = false, class To, class ValueAt> void write(const To& to, const ValueAt& value_at) const {
    constexpr bool loads_first = has_values<Value> && (InPlace || sizeof(Value) <= 16);
    raw_array<Value, loads_first ? S.rows : 1> values;
    if constexpr (loads_first) {
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) values.set(r, value_at(origins_[min_of(striped(r), count_ - 1)]));
      if constexpr (InPlace) group::barrier();
    }
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) {
      if (striped(r) >= count_) continue;
      store_as(to.keys, striped(r), keys_[striped(r)]);
      if constexpr (loads_first) {
        store_as(to.values, striped(r), values[r]);
      } else if constexpr (has_values<Value>) {
        store_as(to.values, striped(r), value_at(origins_[striped(r)]));
      }
    }
  }

 private:
  static uint32_t striped(uint32_t row) { return row * S.threads + local_id().x; }

  /// Sorts the thread's own keys by odd-even transposition, which is stable.
  template <class Less> void sort_own(const Less& less, uint32_t heads) {
    static_assert(S.rows < 32);
    const uint32_t joins_previous = ~heads & ((1U << min_of(count_ - min_of(first(), count_), S.rows)) - 1);
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) set_row(r, keys_[first() + r], first() + r);
#pragma unroll
    for (uint32_t round = 0; round < S.rows; ++round) {
#pragma unroll
      for (uint32_t r = round % 2; r + 1 < S.rows; r += 2) {
        const Key a = mine_[r], b = mine_[r + 1];
        const uint32_t from_a = my_origins_[r], from_b = my_origins_[r + 1];
        const bool swaps = (joins_previous >> (r + 1) & 1) != 0 && less(b, a);
        set_row(r, swaps ? Key(b) : Key(a), swaps ? from_b : from_a);
        set_row(r + 1, swaps ? Key(a) : Key(b), swaps ? from_a : from_b);
      }
    }
    store_to_shared();
    group::barrier();
  }

  void set_row(uint32_t row, const Key& key, uint32_t origin) {
    mine_.set(row, key);
    my_origins_[row] = origin;
  }

  void store_to_shared() {
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) {
      overwrite(keys_[first() + r], mine_[r]);
      if constexpr (has_values<Value>) origins_[first() + r] = my_origins_[r];
    }
  }

  Key* keys_ = shared<raw_array<Key, S.items()>>().data();
  uint32_t* origins_ = shared<uint32_t[has_values<Value> ? S.items() : 1]>();
  uint32_t* starts_ = shared<uint32_t[S.threads]>();
  uint32_t count_, gaps_ = 0;
  raw_array<Key, S.rows> mine_;
  uint32_t my_origins_[S.rows];
};

/// Merges the group's tile into `to`, and returns whether the thread saw no item lost.
template <tile_config S, class A, class B, class To, class Less>
bool merge_tile(const A& a, const B& b, const tile_sources& sources, const To& to, const Less& less) {
  const run_pair<size_t>& runs = sources.runs;
  if constexpr (S.streams()) {
    return merge_serially(a, b, runs, to, less) && sources.adjoin_next;
  } else {
    const auto of_a = static_cast<uint32_t>(runs.a_end - runs.a), count = static_cast<uint32_t>(runs.size());
    merge_stage<S, typename A::key, typename A::value> stage(a.keys, b.keys, runs);
    stage.template merge<true>({0, of_a, of_a, count}, less);
    stage.write(to, [&](uint32_t i) { return joined(a.values, b.values, runs)(i); });
    return stage.kept_all() && sources.adjoin_next;
  }
}

/// Sorts a few items by insertion. Each passes all the earlier ones, so that no branch depends on the keys.
template <class Arrays, class Less> void insert_each(const Arrays& items, size_t count, const Less& less) {
  const auto insert = [](auto* array, size_t i, auto& held, bool swaps) {
    using T = std::remove_reference_t<decltype(held)>;
    const T earlier = array[i - 1];
    overwrite(array[i], swaps ? T(earlier) : T(held));
    overwrite(held, swaps ? T(held) : T(earlier));
  };
  for (size_t next = 1; next < count; ++next) {
    auto key = items.keys[next];
    raw_array<typename Arrays::value, 1> value;
    if constexpr (has_values<typename Arrays::value>) value.set(0, items.values[next]);
    for (size_t i = next; i != 0; --i) {
      const bool swaps = __builtin_unpredictable(less(key, items.keys[i - 1]));
      insert(items.keys, i, key, swaps);
      if constexpr (has_values<typename Arrays::value>) insert(items.values, i, *value.data(), swaps);
    }
    overwrite(items.keys[0], key);
    if constexpr (has_values<typename Arrays::value>) overwrite(items.values[0], value[0]);
  }
}

/// Sorts `count` items in one thread, by merges between `items` and `scratch`. Returns false if it lost an item.
template <class Arrays, class Less>
bool sort_serially(Arrays items, Arrays scratch, size_t count, bool ends_in_scratch, const Less& less) {
  size_t width = 1;
  if constexpr (sizeof(typename Arrays::key) + sizeof(typename Arrays::value) <= 16) {
    // Start with runs after which the number of passes is odd or even as needed.
    width = count <= 20 ? 20 : (std::bit_width((count - 1) / 8) % 2 != 0) == ends_in_scratch ? 8 : 16;
    for (size_t first = 0; first < count; first += width)
      insert_each(items + first, min_of(count - first, width), less);
  }
  bool kept_all = true;
  // A last pass of a single run is a copy.
  for (; width < count || ends_in_scratch; width *= 2, ends_in_scratch = !ends_in_scratch) {
    for (size_t a = 0; a < count; a += 2 * width) {
      const size_t b = min_of(a + width, count);
      kept_all &= merge_serially(items, items, {a, b, b, min_of(b + width, count)}, scratch + a, less);
    }
    std::swap(items, scratch);
  }
  return kept_all;
}

}  // namespace weft::detail::algorithms
