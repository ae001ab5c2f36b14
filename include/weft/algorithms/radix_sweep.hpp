// Radix sort for a GPU: Adinets and Merrill's Onesweep, in which a pass reads and writes each key once.
#pragma once

#include <weft/algorithms/look_back.hpp>
#include <weft/algorithms/radix_keys.hpp>

namespace weft::detail::algorithms {

/// The shared memory that one value takes. Integer values are staged there as keys are, and others go straight to the
/// output.
template <class Value>
inline constexpr size_t staged_bytes = std::is_integral_v<Value> ? std::max<size_t>(sizeof(Value), 4) : 0;

/// Returns the tile configuration of a pass. `item_bytes` is what a key and its value take in shared memory.
constexpr tile_config sweep_config(tier kind, size_t item_bytes) {
  switch (kind) {
    case tier::huge:
      return {.tier = kind, .threads = 512, .rows = items_that_fit(192, item_bytes, 22), .resident_groups = 2};
    case tier::large:
      // Without a hint, ptxas may give a kernel for 64-bit keys so many registers that only two groups fit.
      return {.tier = kind,
              .threads = 384,
              .rows = items_that_fit(120, item_bytes, 24),
              .resident_groups = item_bytes == 8 ? 3U : 0U};
    default: return {.tier = kind, .threads = 256, .rows = items_that_fit(96, item_bytes, 24)};
  }
}

/// A set of 32 threads that rank keys together, whatever the width of the subgroups.
class digit_team {
 public:
  static constexpr uint32_t size = 32;
  static uint32_t id() { return local_id().x / size; }
  static uint32_t lane() { return local_id().x % size; }

  /// Clears the team's `counts` and `masks`, which each have a word for each digit.
  digit_team(uint32_t* counts, uint32_t* masks) : counts_(counts), masks_(masks) {
#pragma unroll
    for (uint32_t i = 0; i < digit_values; i += size) counts_[i + lane()] = masks_[i + lane()] = 0;
    barrier();
  }

  /// Returns how many of the team's earlier keys have this digit. Lanes find their peers either by ballots or through
  /// shared memory. The two methods use different units of the GPU, so callers mix them.
  uint32_t rank(uint32_t digit, bool prefers_ballots) const {
    const bool votes = prefers_ballots && subgroup::size() >= size;
    uint32_t peers = 0;
    if (votes) {
      peers = static_cast<uint32_t>(subgroup::match_bits<8>(digit) >>
                                    (subgroup::size() > size ? subgroup::lane() & size : 0));
    } else {
      atomic_or<scope::group>(masks_[digit], 1U << lane());
      barrier();
      peers = masks_[digit];
    }
    const uint32_t rank = counts_[digit] + std::popcount(peers & ((1U << lane()) - 1));
    barrier();
    if (peers >> lane() == 1) {
      counts_[digit] = rank + 1;
      if (!votes) masks_[digit] = 0;
    }
    barrier();
    return rank;
  }

 private:
  /// Waits for the team. `subgroup_uniform` keeps the optimiser from folding the choice of barrier into a divergent
  /// branch, where it would seem divergent too.
  static void barrier() {
    builtin::subgroup_uniform(subgroup::size()) >= size ? subgroup::barrier() : group::barrier();
  }

  uint32_t* counts_;
  uint32_t* masks_;
};

/// The look-back state of one digit: for each tile, a word with a status and a 30-bit count. A pass leaves a prefix in
/// every word, so successive passes alternate between two prefix statuses and need not clear the words.
class digit_states {
 public:
  digit_states(uint32_t* words, bool is_odd_pass) : words_(words), prefix_(is_odd_pass ? 3 : 2) {}

  void publish_total(uint32_t tile, uint32_t count) const { atomic_store(at(tile), total << 30 | count); }
  void publish_prefix(uint32_t tile, uint32_t count) const { atomic_store(at(tile), prefix_ << 30 | count); }

  /// Returns the digit's count in all earlier tiles. `recount(tile)` computes the count of a tile that has stalled.
  template <class Recount> uint32_t look_back(uint32_t tile, const tile_schedule& order, const Recount& recount) const {
    uint32_t earlier = 0, polls = 0;
    for (uint32_t left = tile; left != 0;) {
      uint32_t seen[window];
#pragma unroll
      for (uint32_t i = 0; i < window; ++i) seen[i] = atomic_load(at(left - 1 - min_of(i, left - 1)));
      if (!is_ready(seen[0]) && order.gives_up_after(++polls)) {
        const uint32_t counted = total << 30 | recount(left - 1);
        atomic_compare_exchange(at(left - 1), seen[0], counted);
        seen[0] = counted;
      }
      bool goes_on = true;
#pragma unroll
      for (const uint32_t word : seen) {
        goes_on = goes_on && left != 0 && is_ready(word);
        if (!goes_on) continue;
        earlier += word % (1U << 30);
        left = word >> 30 == total ? left - 1 : 0;
      }
    }
    return earlier;
  }

 private:
  static constexpr uint32_t total = 1, window = 4;

  uint32_t& at(uint32_t tile) const { return words_[tile * digit_values]; }
  bool is_ready(uint32_t word) const { return word >> 30 == total || word >> 30 == prefix_; }

  uint32_t* words_;
  uint32_t prefix_;
};

/// The arguments of one launch, which runs a pass over one portion of the keys, starting at index `first`.
struct sweep {
  uint32_t portion;
  size_t first;
  pass_plan* plan;
  uint32_t* states;
  tile_schedule order;
  bool drops_keys = false;
};

/// A thread's keys, with their positions in the sorted tile.
template <tile_config S, class Order> class ranked_keys {
 public:
  using word = Order::word;

  /// Returns the index in the tile of this thread's key in a row.
  static uint32_t offset(uint32_t row) {
    return (digit_team::id() * S.rows + row) * digit_team::size + digit_team::lane();
  }

  ranked_keys(const Order::bits* tile, uint32_t count, word padding) {
    if (count == S.items()) {
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) keys_[r] = (tile + offset(0))[r * digit_team::size];
    } else {
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) keys_[r] = offset(r) < count ? tile[offset(r)] : padding;
    }
  }

  word key(uint32_t row) const { return keys_[row]; }
  uint32_t place(uint32_t row) const { return places_[row / 2] >> row % 2 * 16 & 0xffff; }
  void advance(uint32_t row, uint32_t by) {
    places_[row / 2] += by << row % 2 * 16;
    // The empty assembly stops LLVM from delaying the packing.
    if (on(target::cuda)) assembly<target::cuda>("", "+r", places_[row / 2]);
  }

 private:
  word keys_[S.rows];
  uint32_t places_[(S.rows + 1) / 2] = {};  ///< Positions of 16 bits, two to a register.
};

template <tile_config S, class Order, class Value> constexpr size_t sweep_shared_bytes() {
  return std::max<size_t>(S.items() * (sizeof(typename Order::word) + staged_bytes<Value>),
                          2 * S.threads / digit_team::size * digit_values * sizeof(uint32_t));
}

/// `own_tile()` is asked again for the look-back, since keeping its answer until then costs NVIDIA 20 registers.
template <tile_config S, class Order, class Value, class Tile>
void sweep_tile(const radix_job<Order, Value>& job, const sweep& launch, const Tile& own_tile) {
  using word = Order::word;
  using staged_value = unsigned_of<staged_bytes<Value>>;
  constexpr uint32_t teams = S.threads / digit_team::size;
  if (launch.plan->is_skipped != 0) return;
  const bool back = launch.plan->reads_scratch != 0, has_common_digit = launch.plan->has_common_digit != 0;
  const uint32_t me = local_id().x, tile = own_tile();
  const size_t first = launch.first + size_t{tile} * S.items();
  const auto count = static_cast<uint32_t>(min_of(job.size - first, S.items()));
  digit_field field = launch.plan->field;
  const auto digit_of = [&](word key) { return job.order.digit(key, field); };

  // The sorted tile reuses the shared memory of the teams' counts and masks.
  uint32_t* const counts = dynamic_shared<uint32_t>().data();
  uint32_t* const team_counts = counts + digit_team::id() * digit_values;
  word* const stage = dynamic_shared<word>().data();
  auto* const value_stage = reinterpret_cast<staged_value*>(stage + S.items());
  // For each digit, the distance from a position in the tile to that in the output.
  auto& shifts = shared<size_t[digit_values]>();

  ranked_keys<S, Order> mine(job.keys.side(back) + first, count, job.order.last_key());
  const digit_team team(team_counts, team_counts + teams * digit_values);
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r)
    mine.advance(r, team.rank(digit_of(mine.key(r)), r % 4 < 2 || has_common_digit));
  group::barrier();

  // Reading the field again keeps the compiler from holding every key's digit in a register.
  field = launch.plan->field;
  // From here on, thread `d` handles digit `d`.
  const bool has_digit = me < digit_values;
  const digit_states states(launch.states + me % digit_values, back);
  uint32_t total = 0;
  if (has_digit) {
#pragma unroll
    for (uint32_t t = 0; t < teams; ++t) total += counts[t * digit_values + me];
    states.publish_total(tile, total);
  }
  const uint32_t start = group::exclusive_scan(total, 0, std::plus{});
  if (has_digit) {
    uint32_t next = start;
#pragma unroll
    for (uint32_t t = 0; t < teams; ++t) next += std::exchange(counts[t * digit_values + me], next);
  }
  group::barrier();
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) mine.advance(r, team_counts[digit_of(mine.key(r))]);
  group::barrier();
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) stage[mine.place(r)] = mine.key(r);
  if constexpr (staged_bytes<Value> != 0) {
    const ranked_keys<S, key_order<Value, false>> values(job.values.side(back) + first, count, 0);
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) value_stage[mine.place(r)] = values.key(r);
  }

  if (has_digit) {
    const uint32_t earlier = states.look_back(own_tile(), launch.order, [&](uint32_t stalled) {
      const auto* const keys = job.keys.side(back) + launch.first + size_t{stalled} * S.items();
      uint32_t found = 0;
#pragma unroll 4
      for (uint32_t i = 0; i < S.items(); ++i) found += digit_of(keys[i]) == me ? 1 : 0;
      return found;
    });
    states.publish_prefix(tile, earlier + total);
    const size_t place = launch.plan->starts[launch.portion % 2][me] + earlier;
    shifts[me] = place - start;
    if (tile + 1 == group_count().x) launch.plan->starts[(launch.portion + 1) % 2][me] = place + total;
  }
  group::barrier();

  const auto write = [&](uint32_t i) {
    const word key = stage[i];
    const size_t place = shifts[digit_of(key)] + i;
    if (!has_values<Value> || !launch.drops_keys) job.keys.side(!back)[place] = static_cast<Order::bits>(key);
    if constexpr (staged_bytes<Value> != 0) job.values.side(!back)[place] = static_cast<Value>(value_stage[i]);
  };
  if (count == S.items()) {
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r) write(r * S.threads + me);
  } else {
    for (uint32_t i = me; i < count; i += S.threads) write(i);
  }
  if constexpr (has_values<Value> && staged_bytes<Value> == 0) {
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r)
      if (mine.offset(r) < count)
        overwrite(job.values.side(!back)[shifts[digit_of(mine.key(r))] + mine.place(r)],
                  job.values.side(back)[first + mine.offset(r)]);
  }
}

template <tile_config S, class Order, class Value> void sweep_tiles(radix_job<Order, Value> job, sweep launch) {
  declare_kernel<S>();
  sweep_tile<S>(job, launch, [&] { return launch.order.tile(); });
}

template <tile_config S, class Order, class Value>
void sort_by_sweeps(const dispatch_config& config, const radix_job<Order, Value>& job) {
  constexpr size_t count_words = 2 * Order::passes * digit_values;
  const size_t tiles = divide_up(job.size, S.items());
  buffer<uint32_t> zeroed(config.q, count_words + min_of(tiles, config.max_portion_tiles) * digit_values);
  config.q.fill(zeroed, 0);
  const std::span<uint32_t> states = zeroed.span().subspan(count_words);
  auto plans = make_plans<std::max(S.tier, tier::large)>(config, {job.keys.primary, job.size}, job.order,
                                                         reinterpret_cast<size_t*>(zeroed.data()));
  for (uint32_t pass = 0; pass < Order::passes; ++pass) {
    uint32_t portion = 0;
    for (size_t done = 0; done < tiles; done += config.max_portion_tiles, ++portion) {
      if (tiles > config.max_portion_tiles) config.q.fill(states, 0);
      config.q.launch<sweep_tiles<S, Order, Value>>(
          grid_of<S>(min_of(tiles - done, config.max_portion_tiles), sweep_shared_bytes<S, Order, Value>()), job,
          sweep{portion,
                done * S.items(),
                plans.data() + pass,
                states.data(),
                {config.max_polls, config.reverse_tile_order},
                !job.needs_keys && pass + 1 == Order::passes});
    }
  }
}

}  // namespace weft::detail::algorithms
