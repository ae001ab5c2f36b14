// The scan kernel. A group totals its tile, finds the total of the earlier tiles, and then scans its tile.
#pragma once

#include <weft/algorithms/look_back.hpp>

#include <utility>

namespace weft::detail::algorithms {

constexpr tile_config scan_config(tier kind, size_t item_bytes, size_t value_bytes) {
  const uint32_t width = vector_width_for(item_bytes, 4);
  switch (kind) {
    // Long tiles keep memory busy while groups wait for each other.
    case tier::huge:
      return {.tier = kind,
              .threads = 128,
              .vector_width = 4,
              .rows = items_that_fit(48, item_bytes, 12),
              .shared_rows = items_that_fit(48, item_bytes, 12)};
    case tier::large:
      if (item_bytes <= 8 && value_bytes <= 8)
        return {.tier = kind, .threads = 256, .vector_width = width, .rows = item_bytes == 8 ? 12U : 8U};
      [[fallthrough]];
    case tier::small:
      return {.tier = kind, .threads = 256, .vector_width = width, .rows = items_that_fit(64, item_bytes, 4)};
    case tier::processor:
      return {.tier = kind,
              .threads = processor_lanes,
              .rows = items_that_fit(16, item_bytes, 4),
              .iterations = items_that_fit(1024, item_bytes, 1024, 64)};
    default: return {.tier = kind, .iterations = 4096};
  }
}

/// A team's subtile, loaded once into registers and shared memory. Positions past the end repeat the last item.
template <tile_config S, class Source> class loaded_rows {
 public:
  using vector = item_vector<typename Source::item, S.vector_width>;

  loaded_rows(const Source& in, size_t first) : shared_rows_(shared_rows_start()) {
    if (in.first_aligned == 0 && first + team<S>::subtile_items() <= in.size) {
      load([&](uint32_t offset) { return load_vector<S.vector_width>(in.data + first + offset); });
    } else {
      const size_t start = min_of(first, in.size - 1);
      const auto count = static_cast<uint32_t>(min_of(in.size - start, S.items()));
      load([&](uint32_t offset) {
        vector items;
#pragma unroll
        for (uint32_t i = 0; i < S.vector_width; ++i) items.set(i, load_clamped(in.data + start, offset + i, count));
        return items;
      });
    }
  }

  /// Calls `use(vector, offset)` for each row in order, where `offset` is the vector's position in the subtile.
  template <class Use> void visit(const Use& use) const {
#pragma unroll 4
    for (uint32_t r = 0; r != S.shared_rows; ++r) use(vector(shared_rows_[r * S.threads]), offset(r));
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) use(rows_[r], offset(S.shared_rows + r));
  }

 private:
  static uint32_t offset(uint32_t row) { return (row * team<S>::size() + team<S>::lane()) * S.vector_width; }

  static vector* shared_rows_start() {
    if constexpr (S.shared_rows != 0) return shared<vector[S.shared_rows * S.threads]>() + local_id().x;
    return nullptr;
  }

  template <class Load> void load(const Load& at) {
    static_assert(S.shared_rows <= S.rows);
#pragma unroll
    for (uint32_t r = 0; r != S.shared_rows; ++r) rows_[r] = at(offset(r));
#pragma unroll
    for (uint32_t r = 0; r != S.shared_rows; ++r) shared_rows_[r * S.threads] = rows_[r];
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) rows_[r] = at(offset(S.shared_rows + r));
  }

  vector* shared_rows_;
  vector rows_[S.rows];
};

/// What one launch of the scan does: all of it with look-back, or the first or last phase of a reduce-then-scan.
enum class scan_phase : std::uint8_t { single_pass, writes_totals, reads_totals };

/// How the tiles of one launch pass their totals to each other.
template <class T> struct tile_links {
  algorithms::scan_phase scan_phase;
  tile_schedule order;
  tile_state<T>* states;
  T* totals;  ///< Each tile's own total for `writes_totals`, and their scan for `reads_totals`.
};

/// How much of a row holds real items.
struct row_extent {
  uint32_t lanes;  ///< The number of lanes that have a real item.
  uint32_t mine;   ///< The number of real items from the start of this lane's vector to the end of the subtile.
};

/// Returns the extent of the row in which this lane's vector is at `offset`, in a subtile of `count` items.
template <tile_config S> row_extent extent_of_row(uint32_t offset, uint32_t count) {
  const uint32_t left = count - min_of(offset - team<S>::lane() * S.vector_width, count);
  return {min_of((left + S.vector_width - 1) / S.vector_width, team<S>::size()), count - min_of(offset, count)};
}

template <class T> struct scan_start {
  optional_total<T> init;
  bool is_exclusive;
};

template <tile_config S, class Source, class Sink, class Op, class T = Source::value>
void scan_tiles(Source in, Sink out, Op op, scan_start<T> start, tile_links<T> links) {
  declare_kernel<S>();
  using vector = item_vector<typename Source::item, S.vector_width>;
  const uint32_t tile = links.order.tile();
  const size_t first = size_t{tile} * S.items() + team<S>::id() * team<S>::subtile_items();
  const auto count = static_cast<uint32_t>(min_of(in.size - min_of(first, in.size), team<S>::subtile_items()));
  // Scanning the padding costs less than masking it out, and its results are dropped.
  const auto padded = [](row_extent real) {
    return allows_padding<Op> ? row_extent{team<S>::size(), S.vector_width} : real;
  };

  optional_total<T> carry;
  // Takes the team's total from lane 0 and sets `carry`. Returns false if this launch only writes totals.
  const auto find_carry = [&](const optional_total<T>& mine) {
    const optional_total<T> earlier = team<S>::earlier_teams(mine, op);
    if (team<S>::is_last()) {
      const T total = *(allows_padding<Op> || team<S>::lane() == 0 ? earlier.combine(mine, op) : mine);
      if (links.scan_phase == scan_phase::single_pass) {
        carry = look_back<S>(links.states, links.order, total, in, op);
      } else if (links.scan_phase == scan_phase::writes_totals) {
        if (team<S>::lane() == 0) overwrite(links.totals[tile], total);
      } else if (tile != 0) {
        carry = links.totals[tile - 1];
      }
    }
    const optional_total<T> tiles = team<S>::from_last_team(carry);
    if (links.scan_phase == scan_phase::writes_totals) return false;
    carry = start.init.combine(tiles, op).combine(earlier, op);
    return true;
  };

  const auto scan_row = [&](const vector& items, uint32_t offset, row_extent real) {
    const size_t index = first + offset;
    raw_array<T, S.vector_width> within, results;
    within.set(0, in.map(items[0], min_of(index, in.size - 1)));
#pragma unroll
    for (uint32_t i = 1; i < S.vector_width; ++i)
      within.set(
          i, i < real.mine ? op(within[i - 1], in.map(items[i], min_of(index + i, in.size - 1))) : T(within[i - 1]));
    const optional_total<T> before = team<S>::advance(carry, within[S.vector_width - 1], real.lanes, op);
    optional_total<T> previous = before;
#pragma unroll
    for (uint32_t i = 0; i < S.vector_width; ++i) {
      const T inclusive = i < real.mine ? before.combine(within[i], op) : T(within[i]);
      results.set(i, start.is_exclusive ? *previous : T(inclusive));
      previous = inclusive;
    }
    out.template store<S.vector_width>(results, index, in.size);
  };

  if constexpr (S.streams()) {
    if (!find_carry(fold_range<S>(in, first, first + count, op))) return;
    stream_rows<S>(in.data + first, count, [&](const Source::item& item, uint32_t offset, uint32_t lanes) {
      vector one;
      one.set(0, item);
      scan_row(one, offset, padded({lanes, team<S>::is_among(lanes) ? 1U : 0U}));
    });
  } else {
    const loaded_rows<S, Source> rows(in, first);
    row_total<S, T, Op> total;
    rows.visit([&](const vector& items, uint32_t offset) {
      const row_extent real = padded(extent_of_row<S>(offset, count));
      total.add(fold_vector<S.vector_width>(in, items, first + offset, real.mine, op), real.lanes, op);
    });
    if (!find_carry(total.finish(op))) return;
    rows.visit([&](const vector& items, uint32_t offset) {
      scan_row(items, offset, padded(extent_of_row<S>(offset, count)));
    });
  }
}

struct scan_needs {
  bool in_place = false, reproducible = false;
};

template <tile_config S, class Source, class Sink, class Op, class T = Source::value>
void scan_in(const dispatch_config& config, const Source& in, const Sink& out, const Op& op, const scan_start<T>& start,
             scan_needs needs) {
  const size_t tiles = divide_up(in.size, S.items());
  const auto launch = [&](const tile_links<T>& links) {
    config.q.launch<scan_tiles<S, Source, Sink, Op>>(grid_of<S>(tiles), in.template with_vector_width<S.vector_width>(),
                                                     out.template with_vector_width<S.vector_width>(), op, start,
                                                     links);
  };
  tile_schedule order{.max_polls = config.max_polls, .reverse_tile_order = config.reverse_tile_order};
  // No other group can total a stalled tile once its input may have been overwritten.
  const bool takes_two_passes = needs.reproducible || (needs.in_place && !config.may_wait());
  if (tiles == 1 || !takes_two_passes) {
    if (needs.in_place) order = {.max_polls = tile_schedule::no_limit, .reverse_tile_order = false};
    tile_states<T> states(config.q, tiles);
    launch({scan_phase::single_pass, order, states.data(), nullptr});
  } else if constexpr (std::is_same_v<Sink, array_sink<decltype(out.data)>>) {
    buffer<T> totals(config.q, tiles);
    launch({scan_phase::writes_totals, order, nullptr, totals.data()});
    // The last tile's total is not needed, and may count padding.
    scan_in<scan_config(std::max(S.tier, tier::large), sizeof(T), sizeof(T))>(
        config, converted<T>(std::as_const(totals).span().first(tiles - 1)), sink_to(totals.data()), op, {},
        {true, true});
    launch({scan_phase::reads_totals, order, nullptr, totals.data()});
  }
}

template <class Source, class Sink, class Op, class T = Source::value>
void scan(const dispatch_config& config, const Source& in, const Sink& out, const Op& op, const scan_start<T>& start,
          scan_needs needs) {
  if (in.size == 0) return;
  constexpr size_t item_bytes = std::max(sizeof(typename Source::item), sizeof(item_of<decltype(out.data)>));
  dispatch_tier<std::max(item_bytes, sizeof(T))>(config, [&]<tier Tier>() {
    if constexpr (Tier == tier::large && item_bytes == sizeof(T) && (item_bytes == 4 || item_bytes == 8))
      if (config.is_huge(in.size))
        return scan_in<scan_config(tier::huge, item_bytes, item_bytes)>(config, in, out, op, start, needs);
    scan_in<scan_config(Tier, item_bytes, sizeof(T))>(config, in, out, op, start, needs);
  });
}

}  // namespace weft::detail::algorithms
