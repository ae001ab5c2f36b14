// Scans that start afresh at each run of equal keys.
#pragma once

#include <weft/algorithms/scan_tiles.hpp>
#include <weft/algorithms/sort_order.hpp>

namespace weft::detail::algorithms {

/// A thread has a bit for each of its items, so it takes at most 32.
constexpr tile_config run_scan_config(tier kind, size_t item_bytes) {
  const uint32_t width = vector_width_for(item_bytes, 4);
  switch (kind) {
    case tier::large:
    case tier::small:
      return {.tier = kind,
              .threads = 256,
              .vector_width = width,
              .rows = items_that_fit(kind == tier::large ? 96 : 64, width * item_bytes, 6)};
    case tier::processor: return {.tier = kind, .iterations = items_that_fit(64 << 10, item_bytes, 16384)};
    default: return {.tier = kind, .iterations = 4096};
  }
}

/// The total of the last run among some items, and whether that run starts among them.
template <class T> struct last_run {
  bool hides_earlier() const { return has_start != 0; }

  T total;
  uint32_t has_start;
};

/// The keys and the operator of a scan by key. It is both the map from items to their `last_run`, and the operator on
/// those.
template <class T, bool IsExclusive, class Keys, class Op, class Equal> struct run_scan {
  using key = item_of<Keys>;
  static constexpr bool is_exclusive = IsExclusive;

  bool starts_at(size_t index) const {
    return index == 0 || !equal(load_item(keys, index - 1), load_item(keys, index));
  }
  T first_total(const T& value) const {
    if constexpr (IsExclusive) return op(*init, value);
    return value;
  }

  template <class Item> last_run<T> operator()(const Item& item, size_t index) const {
    if (starts_at(index)) return {first_total(static_cast<T>(item)), 1};
    return {static_cast<T>(item), 0};
  }
  last_run<T> operator()(const last_run<T>& a, const last_run<T>& b) const {
    return {b.has_start != 0 ? T(b.total) : op(a.total, b.total), a.has_start | b.has_start};
  }

  Keys keys;
  combiner<T, Op> op;
  callable<Equal> equal;
  optional_total<T> init;
  uint32_t first_aligned = 0;
};

/// Scans the items from `first` up to `last` in one thread. `carry_for(total)` returns the total of the earlier tiles.
template <class T, class Source, class Out, class CarryFor>
void scan_runs_serially(const Source& in, const Out& out, size_t first, size_t last, const CarryFor& carry_for) {
  const auto& runs = in.map;
  const auto value_at = [&](size_t i) { return static_cast<T>(load_item(in.data, i)); };
  size_t start = last - 1;
  while (start != first && !runs.starts_at(start)) --start;
  last_run<T> tile = in[start];
  for (size_t i = start + 1; i < last; ++i) overwrite(tile.total, runs.op(tile.total, value_at(i)));

  T total = (*carry_for(tile)).total;
  const auto step = [&](size_t i, bool starts) {
    const T value = value_at(i), before = starts ? *runs.init : T(total);
    overwrite(total, starts && !runs.is_exclusive ? T(value) : runs.op(before, value));
    store_as(out, i, runs.is_exclusive ? before : total);
  };
  step(first, runs.starts_at(first));
  auto previous = load_item(runs.keys, first);
#pragma unroll 4
  for (size_t i = first + 1; i < last; ++i) {
    const auto key = load_item(runs.keys, i);
    step(i, !runs.equal(previous, key));
    overwrite(previous, key);
  }
}

/// Returns a bit for each of the thread's items, which is set if a run starts there. So does each item past the end.
template <tile_config S, class Runs> uint32_t find_starts(const Runs& runs, size_t size, size_t first, uint32_t count) {
  using key = Runs::key;
  const source<decltype(runs.keys), convert_to<key>> keys{runs.keys, size, {}, runs.first_aligned};
  const uint32_t lane = team<S>::lane(), last_lane = team<S>::size() - 1;
  key row_before = load_item(runs.keys, min_of(first - min_of(first, 1), size - 1));
  uint32_t starts = 0, bit = 1;
  loaded_rows<S, decltype(keys)>(keys, first).visit([&](const auto& row, uint32_t offset) {
    const key before =
        subgroup::shuffle(lane == last_lane ? row_before : key(row[S.vector_width - 1]), lane + last_lane);
#pragma unroll
    for (uint32_t i = 0; i < S.vector_width; ++i, bit *= 2)
      if (offset + i >= count || first + offset + i == 0 || !runs.equal(i == 0 ? before : row[i - 1], row[i]))
        starts |= bit;
    overwrite(row_before, row[S.vector_width - 1]);
  });
  return starts;
}

/// Scans a team's subtile in registers, and then adds the carry to the items that come before its first start of a run.
template <tile_config S, class T, class Source, class Sink, class CarryFor>
void scan_runs_together(const Source& in, const Sink& out, size_t first, uint32_t count, const CarryFor& carry_for) {
  constexpr uint32_t width = S.vector_width;
  const auto& runs = in.map;
  const uint32_t lane = team<S>::lane();
  const auto offset_of = [&](uint32_t row) { return (row * team<S>::size() + lane) * width; };
  const loaded_rows<S, Source> values(in, first);
  const uint32_t starts = find_starts<S>(runs, in.size, first, count);

  raw_array<T, width> results[S.rows];
  optional_total<T> rows;
  uint32_t r = 0;
  values.visit([&](const auto& row, uint32_t offset) {
    const uint32_t mine = starts >> r * width & ((1U << width) - 1);
    raw_array<T, width> within;
#pragma unroll
    for (uint32_t i = 0; i < width; ++i) {
      const T value = static_cast<T>(row[i]);
      if ((mine >> i & 1) != 0) {
        within.set(i, offset + i < count ? runs.first_total(value) : T(value));
      } else {
        within.set(i, i == 0 ? T(value) : runs.op(within[i - 1], value));
      }
    }
    // How many lanes back the run of this lane's last item starts, which is 32 or 64 if that is before the row.
    const uint64_t votes = team<S>::ballot(mine != 0);
    const uint32_t reach = team<S>::size() <= 32 ? std::countl_zero(static_cast<uint32_t>(votes) << (31 - lane))
                                                 : std::countl_zero(votes << (63 - lane));
    T total = within[width - 1];
    for (uint32_t distance = 1; distance < team<S>::size(); distance *= 2) {
      const T earlier = subgroup::shuffle_up(total, distance);
      if (distance <= min_of(reach, lane)) overwrite(total, runs.op(earlier, total));
    }
    if (reach > lane) overwrite(total, rows.combine(total, runs.op));
    const T neighbour = subgroup::shuffle_up(total, 1);
    const optional_total<T> before = lane == 0 ? rows : neighbour;
    rows = team<S>::broadcast(total, team<S>::size() - 1);

    T previous = *before;
#pragma unroll
    for (uint32_t i = 0; i < width; ++i) {
      const T inclusive = mine % (2U << i) == 0 ? before.combine(within[i], runs.op) : T(within[i]);
      const T exclusive = (mine >> i & 1) != 0 ? *runs.init : T(previous);
      results[r].set(i, runs.is_exclusive ? computed_now(exclusive) : T(inclusive));
      overwrite(previous, inclusive);
    }
    ++r;
  });

  const uint32_t first_bit = std::countr_zero(starts), none = team<S>::subtile_items();
  const uint32_t open = subgroup::reduce(starts == 0 ? none : offset_of(first_bit / width) + first_bit % width,
                                         [](uint32_t a, uint32_t b) { return min_of(a, b); });
  const T carry = (*carry_for(last_run<T>{*rows, open != none})).total;
#pragma unroll
  for (r = 0; r < S.rows; ++r) {
#pragma unroll
    for (uint32_t i = 0; i < width; ++i)
      if (const uint32_t offset = offset_of(r) + i; offset < open)
        results[r].set(i, runs.is_exclusive && offset == 0 ? T(carry) : runs.op(carry, results[r][i]));
    out.template store<width>(results[r], first + offset_of(r), in.size);
  }
}

template <tile_config S, class T, class Source, class Sink>
void scan_run_tiles(Source in, Sink out, tile_schedule order, tile_state<last_run<T>>* states) {
  declare_kernel<S>();
  using total = optional_total<last_run<T>>;
  const size_t first = size_t{order.tile()} * S.items() + team<S>::id() * team<S>::subtile_items();
  const auto count = static_cast<uint32_t>(min_of(in.size - min_of(first, in.size), team<S>::subtile_items()));
  const auto carry_for = [&](const last_run<T>& mine) {
    const total earlier = team<S>::earlier_teams(total(mine), in.map);
    total tiles;
    if (team<S>::is_last()) tiles = look_back<S>(states, order, earlier.combine(mine, in.map), in, in.map);
    return team<S>::from_last_team(tiles).combine(earlier, in.map);
  };
  if constexpr (S.streams()) {
    scan_runs_serially<T>(in, out.data, first, first + count, carry_for);
  } else {
    scan_runs_together<S, T>(in, out, first, count, carry_for);
  }
}

template <tile_config S, class T, class Source, class Sink>
void scan_runs_in(const dispatch_config& config, Source in, const Sink& out, bool in_place) {
  const size_t tiles = divide_up(in.size, S.items());
  tile_states<last_run<T>> states(config.q, tiles);
  in.map.first_aligned = first_aligned_index<S.vector_width>(in.map.keys);
  config.q.launch<scan_run_tiles<S, T, Source, Sink>>(
      grid_of<S>(tiles), in.template with_vector_width<S.vector_width>(),
      out.template with_vector_width<S.vector_width>(),
      in_place ? tile_schedule{tile_schedule::no_limit, false}
               : tile_schedule{config.max_polls, config.reverse_tile_order},
      states.data());
}

template <class T, bool IsExclusive, class Keys, class Values, class Out, class Op, class Equal>
void scan_by_key(const queue& q, const char* name, Keys& keys, Values& values, Out& out, const optional_total<T>& init,
                 const Op& op, const Equal& equal) {
  const argument_checker checker(q, name);
  const auto labels = checker.reads(keys, "the range of keys");
  const auto items = checker.reads(values, "the range of values");
  const auto results = checker.writes(out);
  checker.require_same_size(labels, items);
  const bool in_place = checker.in_place(results, items);
  checker.require_disjoint(results, labels);
  if (items.empty()) return;

  using runs = run_scan<T, IsExclusive, accessor_in<decltype(labels)>, Op, Equal>;
  using result = item_in<decltype(results)>;
  constexpr size_t item_bytes =
      std::max({sizeof(typename runs::key), sizeof(item_in<decltype(items)>), sizeof(T), sizeof(result)});
  const dispatch_config config(q);
  const auto scan_to = [&](const auto& to, bool overwrites) {
    dispatch_tier<item_bytes>(config, [&]<tier Tier>() {
      scan_runs_in<run_scan_config(Tier, item_bytes), T>(
          config, mapped(items, runs{labels.data(), {{op}}, {equal}, init}), sink_to(to), overwrites);
    });
  };
  if (!in_place || config.may_wait()) return scan_to(results.data(), in_place);
  // No other group could total a stalled tile once its input had been overwritten.
  buffer<result> copy(q, items.size());
  scan_to(copy.data(), false);
  q.for_each(copy.size(), [from = copy.data(), to = results.data()](size_t i) { store_item(to, i, from[i]); });
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sets `out[i]` to the values from the start of its run of equal keys up to `values[i]`, combined in order. `out` may
/// be `values`. The call does not wait.
template <any_range Keys, any_range Values, any_range Out, class Op = std::plus<>, class Equal = std::equal_to<>>
void inclusive_scan_by_key(const queue& q, Keys&& keys, Values&& values, Out&& out, Op op = {}, Equal equal = {}) {
  using namespace detail::algorithms;
  scan_by_key<widened<value_type_of<Values>, Out, Op>, false>(q, "weft::inclusive_scan_by_key", keys, values, out, {},
                                                              op, equal);
}

/// Sets `out[i]` to `init` and the values before `values[i]` in its run of equal keys, combined in order. `out` may be
/// `values`. The call does not wait.
template <any_range Keys, any_range Values, any_range Out, class Init = value_type_of<Values>, class Op = std::plus<>,
          class Equal = std::equal_to<>>
void exclusive_scan_by_key(const queue& q, Keys&& keys, Values&& values, Out&& out, Init init = {}, Op op = {},
                           Equal equal = {}) {
  using namespace detail::algorithms;
  using T = widened<accumulator_of<Init, value_type_of<Values>>, Out, Op>;
  scan_by_key<T, true>(q, "weft::exclusive_scan_by_key", keys, values, out, static_cast<T>(init), op, equal);
}

}  // namespace weft
