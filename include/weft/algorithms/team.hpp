// The lowest layer of the standard kernels: reductions and scans within a subgroup, and between a group's subgroups.
#pragma once

#include <weft/algorithms/items.hpp>

namespace weft::detail::algorithms {

/// The threads that work through one subtile together: a subgroup, or the only thread of a group. For a single thread,
/// every collective folds away.
template <tile_config S> struct team {
  static constexpr bool is_single_thread = S.threads == 1;
  static constexpr bool is_whole_group = is_single_thread || S.tier == tier::processor;

  static uint32_t size() { return is_single_thread ? 1 : subgroup::size(); }
  static uint32_t lane() { return is_single_thread ? 0 : subgroup::lane(); }
  static uint32_t id() { return is_whole_group ? 0 : subgroup::id(); }
  static uint32_t count() { return S.threads / size(); }
  static bool is_last() { return id() == count() - 1; }
  static uint32_t subtile_items() { return size() * S.thread_items(); }

  static uint64_t ballot(bool flag) { return is_single_thread ? uint64_t{flag} : subgroup::ballot(flag); }
  static uint32_t count_below(uint64_t votes) {
    if (size() <= 32) return std::popcount(static_cast<uint32_t>(votes) & ((1U << lane()) - 1));
    return std::popcount(votes & ((uint64_t{1} << lane()) - 1));
  }

  template <class T> static T broadcast(const T& value, uint32_t from = 0) {
    if constexpr (is_single_thread) return value;
    return detail::shuffle<shuffle_mode::index>(value, from);
  }

  /// Combines the values of the first `lanes` lanes in order. Only lane 0 gets the result.
  template <class T, class Op> static T fold(T value, uint32_t lanes, const Op& op) {
    for (uint32_t distance = 1; distance < size(); distance *= 2) {
      const T later = subgroup::shuffle_down(value, distance);
      if (lane() + distance < lanes) overwrite(value, op(value, later));
    }
    return value;
  }

  /// Whether this is one of the first `lanes` lanes, in a form that folds away for a whole row.
  static bool is_among(uint32_t lanes) { return lanes >= size() || lane() < lanes; }

  /// Scans one row: returns `carry` combined with the values of the earlier lanes, and adds the row's total to `carry`.
  /// Only the first `lanes` lanes take part.
  template <class T, class Op>
  static optional_total<T> advance(optional_total<T>& carry, T value, uint32_t lanes, const Op& op) {
    optional_total<T> before = carry;
    if constexpr (!is_single_thread) {
      for (uint32_t distance = 1; distance < size(); distance *= 2) {
        const T earlier = subgroup::shuffle_up(value, distance);
        if (lane() >= distance && is_among(lanes)) overwrite(value, op(earlier, value));
      }
      const T earlier = subgroup::shuffle_up(value, 1);
      if (lane() != 0 && is_among(lanes)) before = carry.combine(earlier, op);
    }
    const T total = broadcast(value, lanes - 1);
    if (lanes != 0) carry = carry.combine(total, op);
    return before;
  }

  /// Returns the totals of the group's earlier teams combined in order. A team's total is the one in its lane 0.
  template <class T, class Op> static optional_total<T> earlier_teams(const optional_total<T>& total, const Op& op) {
    if constexpr (is_whole_group) return {};
    const auto join = [&](const optional_total<T>& a, const optional_total<T>& b) { return a.combine(b, op); };
    return broadcast(group::exclusive_scan(lane() == 0 ? total : optional_total<T>(), optional_total<T>(), join));
  }

  template <class T> static T from_last_team(const T& value) {
    if constexpr (is_whole_group) return broadcast(value);
    return group::broadcast(value, S.threads - size());
  }
};

/// Calls `use(item, offset, lanes)` for each row of `count` items, where `lanes` is how many lanes have a real item.
/// Lanes past the end get the last item.
template <tile_config S, class Items, class Use> void stream_rows(const Items& items, uint32_t count, const Use& use) {
  const uint32_t width = team<S>::size(), lane = team<S>::lane();
  uint32_t row = 0;
  for (; row + width <= count; row += width) use(load_item(items + row, lane), row + lane, width);
  if (row != count) use(load_clamped(items, row + lane, count), row + lane, count - row);
}

/// Combines the first `count` values of a vector in order. If `count` is 0, returns its first value.
template <uint32_t Width, class Source, class Op>
auto fold_vector(const Source& in, const item_vector<typename Source::item, Width>& vector, size_t first,
                 uint32_t count, const Op& op) {
  typename Source::value total = in.map(vector[0], min_of(first, in.size - 1));
#pragma unroll
  for (uint32_t i = 1; i < Width; ++i)
    if (i < count) overwrite(total, op(total, in.map(vector[i], min_of(first + i, in.size - 1))));
  return total;
}

/// The running total of rows, to each of which every lane contributes a partial total.
template <tile_config S, class T, class Op> class row_total {
 public:
  /// Adds a row in which the first `lanes` lanes have a value. If the operator commutes, all lanes must have one.
  void add(const T& partial, uint32_t lanes, const Op& op) {
    if constexpr (commutes<Op>) {
      total_ = total_.combine(partial, op);
    } else {
      const T row = team<S>::fold(partial, lanes, op);
      if (team<S>::lane() == 0 && lanes != 0) total_ = total_.combine(row, op);
    }
  }
  /// Returns the total of all rows to lane 0.
  optional_total<T> finish(const Op& op) const {
    if constexpr (commutes<Op>) return team<S>::fold(*total_, team<S>::size(), op);
    return total_;
  }

 private:
  optional_total<T> total_;
};

/// Combines the values from `first` up to `last` in order. Only lane 0 gets the result.
template <tile_config S, class Source, class Op>
auto fold_range(const Source& in, size_t first, size_t last, const Op& op) {
  using T = Source::value;
  using item = Source::item;
  using accessor = Source::accessor;
  const uint32_t width = team<S>::size(), lane = team<S>::lane(), row = width * S.vector_width, block = row * S.rows;
  optional_total<T> total;
  while (first < last) {
    const bool can_align = in.first_aligned < S.vector_width;
    const uint32_t unaligned = (in.first_aligned - static_cast<uint32_t>(first)) % S.vector_width;
    // The arrays beneath a zip are often never aligned together.
    const bool is_staggered =
        loads_vectors<accessor> && !std::is_pointer_v<accessor> && S.vector_width > 1 && !can_align;
    if ((is_staggered || (can_align && unaligned == 0)) && last - first >= block) {
      row_total<S, T, Op> rows;
      do {
        item_vector<item, S.vector_width> vectors[S.rows];
        const size_t mine = first + lane * S.vector_width;
        if (is_staggered) {
#pragma unroll
          for (uint32_t r = 0; r < S.rows; ++r) vectors[r] = load_singly<S.vector_width>(in.data + mine + r * row);
        } else {
#pragma unroll
          for (uint32_t r = 0; r < S.rows; ++r) vectors[r] = load_vector<S.vector_width>(in.data + mine + r * row);
        }
#pragma unroll
        for (uint32_t r = 0; r < S.rows; ++r)
          rows.add(fold_vector<S.vector_width>(in, vectors[r], mine + r * row, S.vector_width, op), width, op);
        first += block;
      } while (last - first >= block);
      const T blocks = *rows.finish(op);
      if (allows_padding<Op> || lane == 0) total = total.combine(blocks, op);
    } else {
      // Load single items until the next aligned vector or the end.
      const uint32_t max_count = can_align && unaligned != 0 ? min_of(unaligned, width * S.rows) : width * S.rows;
      const auto count = static_cast<uint32_t>(min_of(last - first, max_count));
      // Loading from an array can be repeated, but a function must be called only once for an item.
      constexpr bool is_array = std::is_pointer_v<accessor>;
      raw_array<item, is_array ? S.rows : 1> items;
      if constexpr (is_array) {
#pragma unroll
        for (uint32_t r = 0; r < S.rows; ++r) items.set(r, load_clamped(in.data + first, r * width + lane, count));
      }
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) {
        if (r * width >= count) continue;
        const T value = [&] {
          if constexpr (is_array && !requires { in.map.function; }) {
            return in.map(items[r], first + min_of(r * width + lane, count - 1));
          } else {
            const size_t index = first + r * width + lane;
            raw_array<T, 1> mine = {};
            if (r * width + lane < count) mine.set(0, is_array ? in.map(items[r], index) : in[index]);
            return T(mine[0]);
          }
        }();
        const T folded =
            team<S>::fold(value, allows_padding<Op> ? count - r * width : min_of(count - r * width, width), op);
        if (allows_padding<Op> || lane == 0) total = total.combine(folded, op);
      }
      first += count;
    }
  }
  return total;
}

}  // namespace weft::detail::algorithms
