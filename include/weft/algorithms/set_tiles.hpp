// The kernel of the set operations. The `n`th copy of a key in one input is the partner of its `n`th copy in the other,
// and Baxter's balanced path cuts the inputs so that partners stay together.
#pragma once

#include <weft/algorithms/look_back.hpp>
#include <weft/algorithms/merge_stage.hpp>

#include <stdexcept>

namespace weft::detail::algorithms {

constexpr tile_config set_config(tier kind, size_t key_bytes) {
  if (kind == tier::processor) return {.tier = kind, .iterations = items_that_fit(32 << 10, key_bytes, 4096)};
  tile_config config = merge_config(kind, key_bytes, 23);
  if (kind == tier::large && key_bytes <= 4) config.resident_groups = 5;
  return config;
}

/// Which items a set operation keeps: those of either input that have no partner, and the first of two partners.
struct set_rule {
  /// Each bit stands for a step that takes an item of either input, or of both.
  uint32_t keeps(uint32_t takes_a, uint32_t takes_b) const {
    return (only_a ? takes_a & ~takes_b : 0) | (only_b ? takes_b & ~takes_a : 0) | (partnered ? takes_a & takes_b : 0);
  }
  size_t most_kept(size_t a_size, size_t b_size) const {
    return only_a ? a_size + (only_b ? b_size : 0) : min_of(a_size, b_size);
  }

  bool only_a, only_b, partnered;
};

template <class Index> struct set_cut {
  Index a, b;
};

/// Returns the cut after `count` items of two runs, or after one more if that keeps two partners together.
template <uint32_t Stride = 1, class Index, class A, class B, class Less>
set_cut<Index> balanced_cut(const A& a_keys, const B& b_keys, const run_pair<Index>& runs, Index count,
                            const Less& less) {
  const Index a = runs.template split<Stride>(a_keys, b_keys, count, less), b = runs.b + count - (a - runs.a);
  if (b == runs.b_end) return {a, b};
  // The merge path has passed the copies of this key in `a` before those in `b`. Trade some of them.
  const item_of<B> key = b_keys[b];
  const Index of_a = gallop(a - runs.a, [&](Index i) { return !less(load_item(a_keys, a - 1 - i), key); });
  const Index of_b =
      gallop(min_of(b - runs.b, of_a), [&](Index i) { return !less(load_item(b_keys, b - 1 - i), key); });
  const Index gap = of_a - of_b;
  const Index more =
      gallop(min_of((gap + 1) / 2, runs.b_end - b), [&](Index i) { return !less(key, load_item(b_keys, b + i)); });
  return {a - min_of(more, gap / 2), b + more};
}

/// Returns the runs between two cuts, which are empty if unsorted input has made the cuts cross.
template <class Index> run_pair<Index> between(set_cut<Index> from, set_cut<Index> to, bool& is_sorted) {
  if (from.a <= to.a && from.b <= to.b) return {from.a, to.a, from.b, to.b};
  is_sorted = false;
  return {from.a, from.a, from.b, from.b};
}

template <class A, class B, class Less> struct set_inputs {
  using key = item_of<A>;

  /// Calls `visit(place, key, is_kept)` for the items of two runs in order, and returns the number kept.
  template <class Visit> size_t walk(run_pair<size_t> runs, const Visit& visit) const {
    size_t kept = 0;
    const auto pass = [&](const key& item, bool keeps) {
      visit(kept, item, keeps);
      kept += keeps ? 1 : 0;
    };
    // Looking the rule up in a word leaves the loop without a branch to mispredict.
    const uint32_t table = (rule.partnered ? 1 : 0) | (rule.only_a ? 2 : 0) | (rule.only_b ? 4 : 0);
    while (runs.a < runs.a_end && runs.b < runs.b_end) {
      const key x = a[runs.a], y = b[runs.b];
      const uint32_t a_leads = less(x, y) ? 1 : 0, b_leads = (less(y, x) ? 1 : 0) & ~a_leads;
      pass(b_leads != 0 ? key(y) : key(x), (table >> (a_leads + 2 * b_leads) & 1) != 0);
      runs.a += 1 - b_leads;
      runs.b += 1 - a_leads;
    }
    for (; rule.only_a && runs.a < runs.a_end; ++runs.a) pass(a[runs.a], true);
    for (; rule.only_b && runs.b < runs.b_end; ++runs.b) pass(b[runs.b], true);
    return kept;
  }
  size_t count(const run_pair<size_t>& runs) const {
    return walk(runs, [](size_t, const key&, bool) {});
  }

  A a;
  B b;
  run_pair<size_t> whole;
  set_rule rule;
  Less less;
};

/// The items from one tile's start to the next. It leaves room for the partner that a cut may add, and for a read past
/// the end.
template <tile_config S> inline constexpr uint32_t set_tile_step = S.items() - 2;

template <uint32_t Step, class Inputs> set_cut<size_t> cut_before(size_t tile, const Inputs& in) {
  return balanced_cut<Step>(in.a, in.b, in.whole, min_of(tile * Step, in.whole.size()), in.less);
}

template <tile_config S, uint32_t Step, class Inputs>
void cut_sets(Inputs in, std::span<set_cut<size_t>> cuts, tile_state<size_t>* states) {
  declare_kernel<S>();
  const size_t tile = global_id().x;
  if (tile >= cuts.size()) return;
  states[tile] = {};
  cuts[tile] = cut_before<Step>(tile, in);
}

/// Writes the kept items of a tile in shared memory to its start. Returns their number to the group's last thread.
template <tile_config S, class Key, class Less>
uint32_t combine_staged(Key* stage, const run_pair<uint32_t>& tile, set_rule rule, const Less& less, bool& is_sorted) {
  auto& cuts = shared<set_cut<uint32_t>[S.threads + 1]>();
  const uint32_t me = local_id().x;
  const set_cut<uint32_t> start = balanced_cut(stage, stage, tile, min_of(me * S.rows, tile.b_end), less);
  cuts[me] = start;
  if (me == 0) cuts[S.threads] = {tile.a_end, tile.b_end};
  group::barrier();

  const run_pair<uint32_t> runs = between(start, cuts[me + 1], is_sorted);
  const uint32_t a_end = computed_now(runs.a_end), b_end = computed_now(runs.b_end);
  uint32_t a = computed_now(runs.a), b = computed_now(runs.b);
  Key x = stage[a], y = stage[b];
  raw_array<Key, S.rows> mine;
  uint32_t steps_a = 0, steps_b = 0;
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) {
    const bool has_a = a < a_end, has_b = b < b_end, a_leads = less(x, y), b_leads = less(y, x);
    const bool takes_a = has_a & !(has_b & b_leads), takes_b = has_b & !(takes_a & a_leads);
    mine.set(r, computed_now(takes_a ? Key(x) : Key(y)));
    steps_a = computed_now(takes_a ? steps_a | 1U << r : steps_a);
    steps_b = computed_now(takes_b ? steps_b | 1U << r : steps_b);
    a = computed_now(takes_a ? a + 1 : a);
    b = computed_now(takes_b ? b + 1 : b);
    if (takes_a) overwrite(x, stage[a]);
    if (takes_b) overwrite(y, stage[b]);
  }
  is_sorted &= a == a_end && b == b_end;

  const uint32_t kept = computed_now(rule.keeps(steps_a, steps_b));
  const uint32_t end = group::inclusive_scan(static_cast<uint32_t>(std::popcount(kept)), std::plus{});
  uint32_t place = end - std::popcount(kept);
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) {
    const bool keeps = (kept >> r & 1) != 0;
    if (keeps) overwrite(stage[place], mine[r]);
    place = computed_now(keeps ? place + 1 : place);
  }
  return end;
}

struct output_part {
  size_t start;
  uint32_t count;
};

template <class Out> struct set_output {
  Out data;
  size_t capacity;  ///< Nothing is written beyond this many items, so with 0 the launch only counts.
  size_t* count;
};

template <tile_config S, class Inputs, class Out>
void combine_sets(Inputs in, const set_cut<size_t>* cuts, set_output<Out> out, tile_schedule order,
                  tile_state<size_t>* states) {
  declare_kernel<S>();
  using key = Inputs::key;
  bool is_sorted = true;
  // On a processor, the searches cost less than a launch.
  const auto runs_of = [&](size_t tile, bool& are_in_order) {
    if constexpr (S.streams())
      return between(cut_before<set_tile_step<S>>(tile, in), cut_before<set_tile_step<S>>(tile + 1, in), are_in_order);
    return between(cuts[tile], cuts[tile + 1], are_in_order);
  };
  const run_pair<size_t> runs = runs_of(order.tile(), is_sorted);

  const auto recount = [&](uint32_t tile) {
    bool ignored = true;
    run_pair<size_t> part = runs_of(tile, ignored);
    if constexpr (S.threads > 1) {
      const uint32_t lane = team<S>::lane(), lanes = team<S>::size();
      const set_cut<size_t> start = balanced_cut(in.a, in.b, part, part.size() * lane / lanes, in.less);
      const set_cut<size_t> next = subgroup::shuffle_down(start, 1), end{part.a_end, part.b_end};
      part = between(start, lane + 1 == lanes ? end : next, ignored);
    }
    return team<S>::fold(in.count(part), team<S>::size(), count_adder{});
  };
  // Takes the last thread's number of kept items, and returns the part of the output that the tile is to write.
  const auto place_of = [&](size_t kept) {
    output_part part{};
    if (team<S>::is_last()) {
      const size_t total = team<S>::broadcast(kept, team<S>::size() - 1);
      const size_t start = *look_back_with<S>(states, order, total, count_adder{}, recount);
      if (team<S>::lane() == 0 && order.tile() + 1 == group_count().x)
        *out.count = min_of(start + total, in.rule.most_kept(in.whole.a_end, in.whole.b_end));
      if (start + total <= out.capacity) part = {start, static_cast<uint32_t>(total)};
    }
    return team<S>::from_last_team(part);
  };

  if constexpr (S.streams() && S.tier != tier::processor) {
    const output_part part = place_of(in.count(runs));
    in.walk(runs, [&](size_t place, const key& item, bool keeps) {
      if (keeps && place < part.count) store_as(out.data, part.start + place, item);
    });
  } else {
    key* const stage = shared<raw_array<key, S.items()>>().data();
    const auto of_a = static_cast<uint32_t>(runs.a_end - runs.a), count = static_cast<uint32_t>(runs.size());
    uint32_t kept = 0;
    if constexpr (S.streams()) {
      kept = in.walk(runs, [&](size_t place, const key& item, bool) { overwrite(stage[place], item); });
    } else if (count != 0) {
      stage_runs<S>(stage, in.a, in.b, runs);
      kept = combine_staged<S>(stage, {0, of_a, of_a, count}, in.rule, in.less, is_sorted);
    }
    const output_part part = place_of(kept);
    const Out to = out.data + static_cast<ptrdiff_t>(part.start);
#pragma unroll 4
    for (uint32_t i = S.streams() ? 0 : local_id().x; i < part.count; i += S.threads) store_as(to, i, stage[i]);
  }
  if (!is_sorted)
    throw std::invalid_argument(
        "weft: an input of a set operation is not sorted, or the comparison is no strict weak order");
}

template <tile_config S, class Inputs, class Out>
void combine_sets_in(const dispatch_config& config, const Inputs& in, const set_output<Out>& out) {
  constexpr tile_config searching = searching_config(S.tier);
  const size_t tiles = divide_up(in.whole.size(), set_tile_step<S>);
  buffer<set_cut<size_t>> cuts(config.q, S.streams() ? 0 : tiles + 1);
  buffer<tile_state<size_t>> states(config.q, tiles + 1);
  if constexpr (S.streams()) {
    config.q.fill(states, {});
  } else {
    config.q.launch<cut_sets<searching, set_tile_step<S>, Inputs>>(
        grid_of<searching>(divide_up(cuts.size(), searching.threads)), in, cuts, states);
  }
  config.q.launch<combine_sets<S, Inputs, Out>>(
      grid_of<S>(tiles), in, cuts, out,
      tile_schedule{.max_polls = config.max_polls, .reverse_tile_order = config.reverse_tile_order}, states.data());
}

}  // namespace weft::detail::algorithms
