// The first layer: a subgroup that works through its stretch of a tile. In a group of one, all of it folds away.
#pragma once

#include <weft/algorithms/items.hpp>

namespace weft::detail::algorithms {

template <shape S> struct team {
  static constexpr bool is_alone = S.threads == 1;
  static constexpr bool is_whole_group = is_alone || S.tier == tier::processor;

  static uint32_t size() { return is_alone ? 1 : subgroup::size(); }
  static uint32_t lane() { return is_alone ? 0 : subgroup::lane(); }
  static uint32_t id() { return is_whole_group ? 0 : subgroup::id(); }
  static uint32_t count() { return S.threads / size(); }
  static bool is_last() { return id() == count() - 1; }
  static uint32_t stretch() { return size() * S.thread_items(); }

  static uint64_t ballot(bool flag) { return is_alone ? uint64_t{flag} : subgroup::ballot(flag); }
  static uint32_t count_below(uint64_t votes) {
    if (size() <= 32) return std::popcount(static_cast<uint32_t>(votes) & ((1U << lane()) - 1));
    return std::popcount(votes & ((uint64_t{1} << lane()) - 1));
  }

  template <class T> static T broadcast(const T& value, uint32_t from = 0) {
    if constexpr (is_alone) return value;
    return detail::shuffle<shuffle_mode::index>(value, from);
  }

  /// The values of the first `lanes` lanes combined in order. Only lane 0 gets the result.
  template <class T, class Op> static T fold(T value, uint32_t lanes, const Op& op) {
    for (uint32_t distance = 1; distance < size(); distance *= 2) {
      const T later = subgroup::shuffle_down(value, distance);
      if (lane() + distance < lanes) overwrite(value, op(value, later));
    }
    return value;
  }

  /// Whether this is one of the first `lanes` lanes, in a form that folds away for a whole row.
  static bool is_among(uint32_t lanes) { return lanes >= size() || lane() < lanes; }

  /// `carry` and the values of the earlier lanes combined. Adds the values of the first `lanes` lanes to `carry`; the
  /// other lanes take no part.
  template <class T, class Op> static maybe<T> advance(maybe<T>& carry, T value, uint32_t lanes, const Op& op) {
    maybe<T> before = carry;
    if constexpr (!is_alone) {
      for (uint32_t distance = 1; distance < size(); distance *= 2) {
        const T earlier = subgroup::shuffle_up(value, distance);
        if (lane() >= distance && is_among(lanes)) overwrite(value, op(earlier, value));
      }
      const T earlier = subgroup::shuffle_up(value, 1);
      if (lane() != 0 && is_among(lanes)) before = carry.then(earlier, op);
    }
    const T total = broadcast(value, lanes - 1);
    if (lanes != 0) carry = carry.then(total, op);
    return before;
  }

  /// The totals of the group's earlier teams combined. Each is that of lane 0.
  template <class T, class Op> static maybe<T> earlier_teams(const maybe<T>& total, const Op& op) {
    if constexpr (is_whole_group) return {};
    const auto join = [&](const maybe<T>& a, const maybe<T>& b) { return a.then(b, op); };
    return broadcast(group::exclusive_scan(lane() == 0 ? total : maybe<T>(), maybe<T>(), join));
  }

  template <class T> static T from_last_team(const T& value) {
    if constexpr (is_whole_group) return broadcast(value);
    return group::broadcast(value, S.threads - size());
  }
};

/// Calls `use(item, its offset, the lanes that have one)` for each row of `count` items. Past them, lanes get the last.
template <shape S, class T, class Use> void stream_rows(const T* items, uint32_t count, const Use& use) {
  const uint32_t width = team<S>::size(), lane = team<S>::lane();
  uint32_t row = 0;
  for (; row + width <= count; row += width) use(T((items + row)[lane]), row + lane, width);
  if (row != count) use(load_clamped(items, row + lane, count), row + lane, count - row);
}

/// The first `count` values of a run combined, or else its first.
template <uint32_t Run, class Source, class Op>
auto fold_run(const Source& in, const bundle<typename Source::item, Run>& run, size_t first, uint32_t count,
              const Op& op) {
  typename Source::value total = in.map(run[0], least_of(first, in.size - 1));
#pragma unroll
  for (uint32_t i = 1; i < Run; ++i)
    if (i < count) overwrite(total, op(total, in.map(run[i], least_of(first + i, in.size - 1))));
  return total;
}

/// Combines rows, in which each lane has a part.
template <shape S, class T, class Op> class row_total {
 public:
  /// Only the first `lanes` lanes have one. If the operator commutes, that must be all of them.
  void add(const T& part, uint32_t lanes, const Op& op) {
    if constexpr (commutes<Op>) {
      total_ = total_.then(part, op);
    } else {
      const T row = team<S>::fold(part, lanes, op);
      if (team<S>::lane() == 0 && lanes != 0) total_ = total_.then(row, op);
    }
  }
  /// In lane 0.
  maybe<T> finish(const Op& op) const {
    if constexpr (commutes<Op>) return team<S>::fold(*total_, team<S>::size(), op);
    return total_;
  }

 private:
  maybe<T> total_;
};

/// The values from `first` to `last` combined in order, in lane 0. What the other lanes get means nothing.
template <shape S, class Source, class Op> auto fold_range(const Source& in, size_t first, size_t last, const Op& op) {
  using T = Source::value;
  using item = Source::item;
  const uint32_t width = team<S>::size(), lane = team<S>::lane(), row = width * S.run, block = row * S.rows;
  maybe<T> total;
  while (first < last) {
    const bool can_align = in.skew < S.run;
    const uint32_t unaligned = (in.skew - static_cast<uint32_t>(first)) % S.run;
    if (can_align && unaligned == 0 && last - first >= block) {
      row_total<S, T, Op> rows;
      do {
        bundle<item, S.run> runs[S.rows];
        const size_t mine = first + lane * S.run;
#pragma unroll
        for (uint32_t r = 0; r < S.rows; ++r) runs[r] = load_run<S.run>(in.data + mine + r * row);
#pragma unroll
        for (uint32_t r = 0; r < S.rows; ++r)
          rows.add(fold_run<S.run>(in, runs[r], mine + r * row, S.run, op), width, op);
        first += block;
      } while (last - first >= block);
      const T blocks = *rows.finish(op);
      if (is_blind<Op> || lane == 0) total = total.then(blocks, op);
    } else {
      // Single items, up to an aligned run or the end.
      const uint32_t most = can_align && unaligned != 0 ? least_of(unaligned, width * S.rows) : width * S.rows;
      const auto count = static_cast<uint32_t>(least_of(last - first, most));
      slots<item, S.rows> items;
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) items.set(r, load_clamped(in.data + first, r * width + lane, count));
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) {
        if (r * width >= count) continue;
        const T value = in.map(items[r], first + least_of(r * width + lane, count - 1));
        const T folded =
            team<S>::fold(value, is_blind<Op> ? count - r * width : least_of(count - r * width, width), op);
        if (is_blind<Op> || lane == 0) total = total.then(folded, op);
      }
      first += count;
    }
  }
  return total;
}

}  // namespace weft::detail::algorithms
