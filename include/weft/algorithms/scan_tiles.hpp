// The scan kernel. A group totals its tile, learns what came before it, and then scans it.
#pragma once

#include <weft/algorithms/look_back.hpp>

#include <utility>

namespace weft::detail::algorithms {

constexpr shape scan_shape(tier kind, size_t item_bytes, size_t value_bytes) {
  const uint32_t run = run_of(item_bytes, 4);
  switch (kind) {
    // Long tiles keep memory busy while groups wait for each other.
    case tier::huge:
      return {.tier = kind,
              .threads = 128,
              .run = 4,
              .rows = fitting(48, item_bytes, 12),
              .parked = fitting(48, item_bytes, 12)};
    case tier::large:
      if (item_bytes <= 8 && value_bytes <= 8) return {.tier = kind, .threads = 256, .run = run, .rows = 8};
      [[fallthrough]];
    case tier::small: return {.tier = kind, .threads = 256, .run = run, .rows = fitting(64, item_bytes, 4)};
    case tier::processor:
      return {.tier = kind,
              .threads = processor_lanes,
              .rows = fitting(16, item_bytes, 4),
              .steps = fitting(1024, item_bytes, 1024, 64)};
    default: return {.tier = kind, .steps = 4096};
  }
}

/// A team's stretch, loaded once. Items past the end repeat the last.
template <shape S, class Source> class held_rows {
 public:
  using run = bundle<typename Source::item, S.run>;

  held_rows(const Source& in, size_t first) : parked_(parking()) {
    if (in.skew == 0 && first + team<S>::stretch() <= in.size) {
      load([&](uint32_t offset) { return load_run<S.run>(in.data + first + offset); });
    } else {
      const size_t start = least_of(first, in.size - 1);
      const auto count = static_cast<uint32_t>(least_of(in.size - start, S.items()));
      load([&](uint32_t offset) {
        run items;
#pragma unroll
        for (uint32_t i = 0; i < S.run; ++i) items.set(i, load_clamped(in.data + start, offset + i, count));
        return items;
      });
    }
  }

  /// Calls `use(run, its offset in the stretch)` for each row in order.
  template <class Use> void visit(const Use& use) const {
#pragma unroll 4
    for (uint32_t r = 0; r != S.parked; ++r) use(run(parked_[r * S.threads]), offset(r));
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) use(rows_[r], offset(S.parked + r));
  }

 private:
  static uint32_t offset(uint32_t row) { return (row * team<S>::size() + team<S>::lane()) * S.run; }

  static run* parking() {
    if constexpr (S.parked != 0) return shared<run[S.parked * S.threads]>() + local_id().x;
    return nullptr;
  }

  template <class Load> void load(const Load& at) {
    static_assert(S.parked <= S.rows);
#pragma unroll
    for (uint32_t r = 0; r != S.parked; ++r) rows_[r] = at(offset(r));
#pragma unroll
    for (uint32_t r = 0; r != S.parked; ++r) parked_[r * S.threads] = rows_[r];
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) rows_[r] = at(offset(S.parked + r));
  }

  run* parked_;
  run rows_[S.rows];
};

/// How a tile learns the total of those before it.
enum class route : std::uint8_t { looks_back, writes_totals, reads_totals };

template <class T> struct tile_links {
  algorithms::route route;
  schedule order;
  tile_state<T>* states;
  T* totals;  ///< each tile's own when written, and scanned when read
};

/// How much of a row holds real items.
struct row_extent {
  uint32_t lanes;  ///< that have any
  uint32_t mine;   ///< from the start of this lane's run on
};

/// For the row in which this lane's run is at `offset`, among `count` items.
template <shape S> row_extent extent_of_row(uint32_t offset, uint32_t count) {
  const uint32_t left = count - least_of(offset - team<S>::lane() * S.run, count);
  return {least_of((left + S.run - 1) / S.run, team<S>::size()), count - least_of(offset, count)};
}

template <class T> struct scan_start {
  maybe<T> init;
  bool is_exclusive;
};

template <shape S, class Source, class Sink, class Op, class T = Source::value>
void scan_tiles(Source in, Sink out, Op op, scan_start<T> start, tile_links<T> links) {
  declare<S>();
  using run = bundle<typename Source::item, S.run>;
  const uint32_t tile = links.order.tile();
  const size_t first = size_t{tile} * S.items() + team<S>::id() * team<S>::stretch();
  const auto count = static_cast<uint32_t>(least_of(in.size - least_of(first, in.size), team<S>::stretch()));
  // Padding costs less than leaving it out, and its results are dropped.
  const auto padded = [](row_extent real) { return is_blind<Op> ? row_extent{team<S>::size(), S.run} : real; };

  maybe<T> carry;
  // Takes the team's total from lane 0, and says whether there is more to do.
  const auto find_carry = [&](const maybe<T>& mine) {
    const maybe<T> earlier = team<S>::earlier_teams(mine, op);
    if (team<S>::is_last()) {
      const T total = *(is_blind<Op> || team<S>::lane() == 0 ? earlier.then(mine, op) : mine);
      if (links.route == route::looks_back) {
        carry = look_back<S>(links.states, links.order, total, in, op);
      } else if (links.route == route::writes_totals) {
        if (team<S>::lane() == 0) overwrite(links.totals[tile], total);
      } else if (tile != 0) {
        carry = links.totals[tile - 1];
      }
    }
    const maybe<T> tiles = team<S>::from_last_team(carry);
    if (links.route == route::writes_totals) return false;
    carry = start.init.then(tiles, op).then(earlier, op);
    return true;
  };

  const auto scan_row = [&](const run& items, uint32_t offset, row_extent real) {
    const size_t index = first + offset;
    slots<T, S.run> within, results;
    within.set(0, in.map(items[0], least_of(index, in.size - 1)));
#pragma unroll
    for (uint32_t i = 1; i < S.run; ++i)
      within.set(
          i, i < real.mine ? op(within[i - 1], in.map(items[i], least_of(index + i, in.size - 1))) : T(within[i - 1]));
    const maybe<T> before = team<S>::advance(carry, within[S.run - 1], real.lanes, op);
    maybe<T> previous = before;
#pragma unroll
    for (uint32_t i = 0; i < S.run; ++i) {
      const T inclusive = i < real.mine ? before.then(within[i], op) : T(within[i]);
      results.set(i, start.is_exclusive ? *previous : T(inclusive));
      previous = inclusive;
    }
    out.template store<S.run>(results, index, in.size);
  };

  if constexpr (S.streams()) {
    if (!find_carry(fold_range<S>(in, first, first + count, op))) return;
    stream_rows<S>(in.data + first, count, [&](const Source::item& item, uint32_t offset, uint32_t lanes) {
      run one;
      one.set(0, item);
      scan_row(one, offset, padded({lanes, team<S>::is_among(lanes) ? 1U : 0U}));
    });
  } else {
    const held_rows<S, Source> rows(in, first);
    row_total<S, T, Op> total;
    rows.visit([&](const run& items, uint32_t offset) {
      const row_extent real = padded(extent_of_row<S>(offset, count));
      total.add(fold_run<S.run>(in, items, first + offset, real.mine, op), real.lanes, op);
    });
    if (!find_carry(total.finish(op))) return;
    rows.visit(
        [&](const run& items, uint32_t offset) { scan_row(items, offset, padded(extent_of_row<S>(offset, count))); });
  }
}

struct scan_needs {
  bool in_place = false, reproducible = false;
};

template <shape S, class Source, class Sink, class Op, class T = Source::value>
void scan_in(const dispatch_config& config, const Source& in, const Sink& out, const Op& op, const scan_start<T>& start,
             scan_needs needs) {
  const size_t tiles = divide_up(in.size, S.items());
  const auto launch = [&](const tile_links<T>& links) {
    config.q.launch<scan_tiles<S, Source, Sink, Op>>(groups_of<S>(tiles), in.template for_runs<S.run>(),
                                                     out.template for_runs<S.run>(), op, start, links);
  };
  schedule order{.max_polls = config.max_polls, .reverse_tile_order = config.reverse_tile_order};
  // Nobody can do a stalled tile's work once its input may have been overwritten.
  const bool takes_two_passes = needs.reproducible || (needs.in_place && !config.may_wait());
  if (tiles == 1 || !takes_two_passes) {
    if (needs.in_place) order = {.max_polls = schedule::for_ever, .reverse_tile_order = false};
    tile_states<T> states(config.q, tiles);
    launch({route::looks_back, order, states.data(), nullptr});
  } else if constexpr (std::is_same_v<Sink, array_sink<std::remove_pointer_t<decltype(out.data)>>>) {
    buffer<T> totals(config.q, tiles);
    launch({route::writes_totals, order, nullptr, totals.data()});
    // The last tile's total is not needed, and may count padding.
    scan_in<scan_shape(std::max(S.tier, tier::large), sizeof(T), sizeof(T))>(
        config, converted<T>(std::as_const(totals).span().first(tiles - 1)), array_sink<T>{totals.data()}, op, {},
        {true, true});
    launch({route::reads_totals, order, nullptr, totals.data()});
  }
}

template <class Source, class Sink, class Op, class T = Source::value>
void scan(const dispatch_config& config, const Source& in, const Sink& out, const Op& op, const scan_start<T>& start,
          scan_needs needs) {
  if (in.size == 0) return;
  constexpr size_t item_bytes = std::max(sizeof(typename Source::item), sizeof(*out.data));
  in_tier<std::max(item_bytes, sizeof(T))>(config, [&]<tier Tier>() {
    if constexpr (Tier == tier::large && item_bytes == sizeof(T) && (item_bytes == 4 || item_bytes == 8))
      if (config.is_huge(in.size))
        return scan_in<scan_shape(tier::huge, item_bytes, item_bytes)>(config, in, out, op, start, needs);
    scan_in<scan_shape(Tier, item_bytes, sizeof(T))>(config, in, out, op, start, needs);
  });
}

}  // namespace weft::detail::algorithms
