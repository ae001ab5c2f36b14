// Passes totals from tile to tile within one launch: Merrill and Garland's decoupled look-back, with the fallback of
// Smith, Levien and Owens for devices whose groups may stall.
#pragma once

#include <weft/algorithms/team.hpp>

#include <limits>

namespace weft::detail::algorithms {

/// Which tile a group takes, and how long it waits for an earlier tile.
struct tile_schedule {
  static constexpr uint32_t no_limit = std::numeric_limits<uint32_t>::max();

  uint32_t tile() const { return reverse_tile_order ? group_count().x - 1 - group_id().x : group_id().x; }
  bool gives_up_after(uint32_t polls) const { return !on(target::cuda) && polls > max_polls; }

  uint32_t max_polls;
  bool reverse_tile_order;
};

/// What a tile has published. Each word holds a status and 16 bits of the value, so a reader needs neither fences nor
/// 64-bit atomics: the value is complete when all the statuses agree.
template <class T> struct alignas(32) tile_state {
  enum status : uint32_t {
    missing,
    /// The tile's total as another group computed it. It may be rounded differently, so its words must not mix with
    /// those of `total`.
    estimate,
    total,
    prefix,  ///< The total of all tiles up to and including this one.
  };
  static constexpr size_t pairs = (sizeof(T) + 3) / 4;

  void publish(const T& value, status kind) {
    uint32_t bits[pairs] = {};
    std::memcpy(bits, static_cast<const void*>(&value), sizeof(T));
    for (size_t i = 0; i < pairs; ++i) {
      const uint32_t low = kind << 16 | (bits[i] & 0xffff), high = kind << 16 | bits[i] >> 16;
      if (kind == estimate) {
        atomic_max(words[2 * i], low);
        atomic_max(words[2 * i + 1], high);
      } else if (on(target::cuda)) {
        atomic_store(reinterpret_cast<uint64_t*>(words)[i], uint64_t{high} << 32 | low);
      } else {
        atomic_store(words[2 * i], low);
        atomic_store(words[2 * i + 1], high);
      }
    }
  }

  uint32_t read(raw_array<T, 1>& value) const {
    uint32_t bits[pairs], any = 0, all = ~0U;
    for (size_t i = 0; i < pairs; ++i) {
      uint32_t low = 0, high = 0;
      if (on(target::cuda)) {
        const uint64_t both = atomic_load(reinterpret_cast<const uint64_t*>(words)[i]);
        low = static_cast<uint32_t>(both);
        high = static_cast<uint32_t>(both >> 32);
      } else {
        low = atomic_load(words[2 * i]);
        high = atomic_load(words[2 * i + 1]);
      }
      bits[i] = high << 16 | (low & 0xffff);
      any |= low | high;
      all &= low & high;
    }
    std::memcpy(&value, bits, sizeof(T));
    return any >> 16 == all >> 16 ? any >> 16 : missing;
  }

  uint32_t words[2 * pairs];
};

/// A zeroed `tile_state` for each tile. A launch of a single tile needs none.
template <class T> class tile_states {
 public:
  tile_states(const queue& q, size_t tiles) {
    if (tiles == 1) return;
    words_ = buffer<uint32_t>(q, tiles * (sizeof(tile_state<T>) / sizeof(uint32_t)));
    q.fill(words_, 0);
  }

  tile_state<T>* data() { return reinterpret_cast<tile_state<T>*>(words_.data()); }

 private:
  buffer<uint32_t> words_;
};

/// Publishes lane 0's `total` for this tile, and returns to lane 0 the total of all earlier tiles. One team of the
/// group calls it. `recount(tile)` returns to lane 0 the total of a tile that has stalled.
template <tile_config S, class T, class Op, class Recount>
optional_total<T> look_back_with(tile_state<T>* states, const tile_schedule& order, const T& total, const Op& op,
                                 const Recount& recount) {
  using state = tile_state<T>;
  const uint32_t tile = order.tile(), lane = team<S>::lane();
  const bool publishes = lane == 0 && tile + 1 != group_count().x;
  // In a scan by key, nothing before the start of a run matters to later tiles.
  bool is_prefix = false;
  if constexpr (requires { total.hides_earlier(); }) is_prefix = total.hides_earlier();
  if (publishes) states[tile].publish(total, is_prefix ? state::prefix : state::total);
  if (tile == 0) return {};

  optional_total<T> earlier;
  uint32_t nearest = tile - 1, polls = 0;
  for (uint64_t prefixes = 0; prefixes == 0; nearest -= team<S>::size()) {
    const uint32_t mine = nearest - min_of(lane, nearest);
    raw_array<T, 1> value;
    uint32_t status = states[mine].read(value), needed = 0;
    // If `stalled` were declared in the loop's body, `break` would share a block with divergent branches, and the
    // compiler would take it for divergent too.
    for (uint64_t stalled = 0;;) {
      prefixes = team<S>::ballot(status == state::prefix || (status != state::missing && mine == 0));
      needed = prefixes == 0 ? team<S>::size() : std::countr_zero(prefixes) + 1;
      stalled = team<S>::ballot(status == state::missing && lane < needed);
      if (stalled == 0) break;
      if (order.gives_up_after(++polls)) {
        const uint32_t helper = std::countr_zero(stalled);
        const T estimate = team<S>::broadcast(recount(nearest - helper));
        if (lane == helper) {
          states[mine].publish(estimate, state::estimate);
          value.set(0, estimate);
          status = state::estimate;
        }
      }
      if (status == state::missing) status = states[mine].read(value);
    }
    // Higher lanes hold earlier tiles.
    const T window = team<S>::fold(value[0], needed, [&](const T& a, const T& b) { return op(b, a); });
    if (lane == 0) earlier = optional_total<T>(window).combine(earlier, op);
  }
  if (publishes && !is_prefix) states[tile].publish(op(*earlier, total), state::prefix);
  return earlier;
}

/// Looks back among tiles whose totals are those of the values of `in`.
template <tile_config S, class Source, class Op, class T = Source::value>
optional_total<T> look_back(tile_state<T>* states, const tile_schedule& order, const T& total, const Source& in,
                            const Op& op) {
  return look_back_with<S>(states, order, total, op, [&](size_t tile) {
    constexpr tile_config compact{.tier = S.tier, .threads = S.threads, .vector_width = S.vector_width};
    return *fold_range<compact>(in, tile * S.items(), (tile + 1) * S.items(), op);
  });
}

}  // namespace weft::detail::algorithms
