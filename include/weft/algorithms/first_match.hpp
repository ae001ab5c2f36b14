// The search kernels. Groups take the tiles of a range in order, until one of them finds a match.
#pragma once

#include <weft/algorithms/reduce.hpp>

namespace weft::detail::algorithms {

struct earlier_index {
  size_t operator()(size_t a, size_t b) const { return min_of(a, b); }
};

/// Returns to the group's first thread the least of its threads' indices.
template <tile_config S> size_t least_in_group(size_t index) {
  if constexpr (team<S>::is_whole_group) {
    return team<S>::fold(index, team<S>::size(), earlier_index{});
  } else {
    return group::reduce(index, earlier_index{});
  }
}

/// The groups that search on each compute unit of a GPU.
inline constexpr uint32_t search_residents = 4;

template <class Source> constexpr tile_config search_config(tier kind) {
  tile_config config = reduce_config_for<Source, count_adder>(kind);
  if (kind == tier::large) config.resident_groups = search_residents;
  return config;
}

struct search_plan {
  /// The bit of the counter that a match sets. Every tile that is handed out after that would lie behind the match.
  static constexpr uint32_t stopped = 1U << 31;

  uint32_t tiles, subtile_items;
  uint32_t* counter;  ///< Hands out the tiles in order. If it is null, each group has one tile.
};

/// Returns the group's next tile, or `otherwise` if there is no counter.
template <tile_config S> uint32_t take_tile(uint32_t* counter, uint32_t otherwise) {
  if (counter == nullptr) return otherwise;
  if constexpr (team<S>::is_whole_group) return team<S>::broadcast(local_id().x == 0 ? atomic_add(*counter, 1) : 0);
  // The compiler can see that all threads load the same value, and so that they leave the loop together.
  uint32_t& tile = shared<uint32_t>();
  group::barrier();
  if (local_id().x == 0) tile = atomic_add(*counter, 1);
  group::barrier();
  return tile;
}

/// Calls `use(first, last)` for each of the team's subtiles in which a value of `in` is not 0. Returns the number that
/// the group drew last.
template <tile_config S, class Source, class Use>
uint32_t for_matching_subtiles(const Source& in, const search_plan& plan, const Use& use) {
  for (uint32_t tile = group_id().x;; tile = plan.tiles) {
    tile = take_tile<S>(plan.counter, tile);
    if (tile >= plan.tiles) return tile;
    const size_t first = (size_t{tile} * team<S>::count() + team<S>::id()) * plan.subtile_items;
    const size_t last = min_of(first + plan.subtile_items, in.size);
    if (team<S>::broadcast(*fold_range<S>(in, first, last, combiner<uint32_t, std::bit_or<>>{})) != 0) use(first, last);
  }
}

/// Writes each group's first match to `found`, or the size of `in`.
template <tile_config S, class Source> void find_matches(Source in, search_plan plan, size_t* found) {
  declare_kernel<S>();
  size_t mine = in.size;
  for_matching_subtiles<S>(in, plan, [&](size_t first, size_t last) {
    if (team<S>::lane() == 0 && plan.counter != nullptr) atomic_or(*plan.counter, search_plan::stopped);
#pragma unroll 4
    for (size_t i = first + team<S>::lane(); i < last; i += team<S>::size())
      mine = min_of(mine, in[i] != 0 ? i : in.size);
  });
  mine = least_in_group<S>(mine);
  if (local_id().x == 0) found[group_id().x] = mine;
}

template <tile_config S> void keep_first_match(std::span<const size_t> found, size_t* result) {
  declare_kernel<S>();
  size_t first = SIZE_MAX;
#pragma unroll 4
  for (size_t i = local_id().x; i < found.size(); i += S.threads) first = min_of(first, found[i]);
  first = least_in_group<S>(first);
  if (local_id().x == 0) *result = first;
}

/// Answers in one launch whether there is a match. Either the team that stops the counter writes the answer, or the
/// group that draws the last number from a counter that nobody has stopped.
template <tile_config S, class Source> void detect_match(Source in, search_plan plan, bool* answer, bool if_found) {
  declare_kernel<S>();
  const uint32_t drawn = for_matching_subtiles<S>(in, plan, [&](size_t /*first*/, size_t /*last*/) {
    if (team<S>::lane() == 0 && atomic_or(*plan.counter, search_plan::stopped) < search_plan::stopped)
      *answer = if_found;
  });
  if (local_id().x == 0 && drawn == plan.tiles + group_count().x - 1) *answer = !if_found;
}

template <tile_config S, class Source, class Result>
void search_in(const dispatch_config& config, const Source& in, Result* result, bool if_found) {
  constexpr bool wants_index = std::is_same_v<Result, size_t>, on_processor = S.tier == tier::processor;
  // A tile must repay its turn at the counter, which is dearest on a processor.
  const size_t min_items = on_processor ? divide_up(64 << 10, std::max<size_t>(bytes_per_item(in.data), 4)) : 1024;
  const size_t resident = config.limits().compute_units * (on_processor ? 1 : search_residents);
  size_t blocks = std::max(divide_up(min_items, S.items()), divide_up(in.size, size_t{S.items()} << 30));
  // A question of yes or no often reads everything, which long tiles do faster.
  if (!wants_index && config.runs_on(target::cuda) && in.size > 4 * resident * S.items()) blocks *= 2;
  const size_t tiles = divide_up(in.size, blocks * S.items());
  const bool has_counter = !wants_index || tiles > config.max_search_waves * resident;
  const size_t groups = has_counter ? min_of(tiles, resident) : tiles;
  buffer<uint32_t> counter;
  if (has_counter) counter.resize(config.q, 1, 0);
  const size_t subtile_items = blocks * S.thread_items() * min_of(S.threads, config.limits().subgroup_size);
  const search_plan plan{static_cast<uint32_t>(tiles), static_cast<uint32_t>(subtile_items), counter.data()};
  const Source vectors = in.template with_vector_width<S.vector_width>();
  if constexpr (wants_index) {
    buffer<size_t> found(config.q, groups > 1 ? groups : 0);
    config.q.launch<find_matches<S, Source>>(grid_of<S>(groups), vectors, plan, groups > 1 ? found.data() : result);
    constexpr tile_config compact{.tier = S.tier, .threads = S.threads};
    if (groups > 1) config.q.launch<keep_first_match<compact>>(grid_of<compact>(1), found, result);
  } else {
    config.q.launch<detect_match<S, Source>>(grid_of<S>(groups), vectors, plan, result, if_found);
  }
}

/// Sets `*result` to the index of the first value of `in` that is not 0, or to its size. A `bool` becomes `if_found` or
/// its opposite.
template <class Source, class Result>
void search(const dispatch_config& config, const Source& in, Result* result, bool if_found) {
  if (in.size == 0) return config.q.fill(std::span(result, 1), static_cast<Result>(!if_found));
  dispatch_tier<sizeof(typename Source::item)>(
      config, [&]<tier Tier>() { search_in<search_config<Source>(Tier)>(config, in, result, if_found); });
}

}  // namespace weft::detail::algorithms
