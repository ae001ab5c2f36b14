// The search kernel. Groups take the tiles of a range in order, until one of them finds a match.
#pragma once

#include <weft/algorithms/reduce.hpp>

namespace weft::detail::algorithms {

/// Where a search leaves its result: the index of the first match, or whether there is one.
template <class Result> struct search_answer {
  void give(size_t index) const {
    if constexpr (std::is_same_v<Result, bool>) {
      *to = (index != none) == if_found;
    } else {
      *to = index;
    }
  }

  Result* to;
  size_t none;  ///< The size of the range, which stands for no match.
  bool if_found;
};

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

struct search_plan {
  /// The bit of the counter that a match sets. Every tile that is handed out after that would lie behind the match.
  static constexpr uint32_t stopped = 1U << 31;

  uint32_t tiles, subtile_items;
  uint32_t* counter;  ///< Hands out the tiles in order. If it is null, each group has one tile.
  size_t* found;      ///< Each group's first match, if there are several groups.
};

template <tile_config S> uint32_t take_tile(uint32_t* counter) {
  const uint32_t tile = local_id().x == 0 ? atomic_add(*counter, 1) : 0;
  return team<S>::is_whole_group ? team<S>::broadcast(tile) : group::broadcast(tile, 0);
}

/// The value of `in` is 1 for each item that matches, and 0 for the others.
template <tile_config S, class Source, class Result>
void search_tiles(Source in, search_plan plan, search_answer<Result> answer) {
  declare_kernel<S>();
  size_t found = in.size;
  do {
    const uint32_t tile = plan.counter != nullptr ? take_tile<S>(plan.counter) : group_id().x;
    if (tile >= plan.tiles) break;
    const size_t first = (size_t{tile} * team<S>::count() + team<S>::id()) * plan.subtile_items;
    const size_t last = min_of(first + plan.subtile_items, in.size);
    if (team<S>::broadcast(*fold_range<S>(in, first, last, combiner<uint32_t, std::bit_or<>>{})) == 0) continue;
    if (team<S>::lane() == 0 && plan.counter != nullptr) atomic_or(*plan.counter, search_plan::stopped);
    if constexpr (std::is_same_v<Result, bool>) {
      found = first;
    } else {
#pragma unroll 4
      for (size_t i = first + team<S>::lane(); i < last; i += team<S>::size())
        found = min_of(found, in[i] != 0 ? i : in.size);
    }
  } while (plan.counter != nullptr);
  found = least_in_group<S>(found);
  if (local_id().x != 0) return;
  if (group_count().x == 1) return answer.give(found);
  plan.found[group_id().x] = found;
}

template <tile_config S, class Result>
void conclude_search(std::span<const size_t> found, search_answer<Result> answer) {
  declare_kernel<S>();
  size_t first = answer.none;
#pragma unroll 4
  for (size_t i = local_id().x; i < found.size(); i += S.threads) first = min_of(first, found[i]);
  first = least_in_group<S>(first);
  if (local_id().x == 0) answer.give(first);
}

template <tile_config S, class Source, class Result>
void search_in(const dispatch_config& config, const Source& in, const search_answer<Result>& answer) {
  // A tile must repay its turn at the counter, which is dearest on a processor.
  constexpr size_t min_items =
      S.tier == tier::processor ? (64 << 10) / std::max<size_t>(sizeof(typename Source::item), 4) : 1024;
  const size_t blocks = std::max(divide_up(min_items, S.items()), divide_up(in.size, size_t{S.items()} << 30));
  const size_t tiles = divide_up(in.size, blocks * S.items());
  const size_t resident = config.limits().compute_units * (S.tier == tier::processor ? 1 : 8);
  const bool stops_early = tiles > config.max_search_waves * resident;
  const size_t groups = stops_early ? min_of(tiles, resident) : tiles;
  buffer<size_t> found;
  buffer<uint32_t> counter;
  if (groups > 1) found = buffer<size_t>(config.q, groups);
  if (stops_early) counter.resize(config.q, 1, 0);
  const size_t subtile_items = blocks * S.thread_items() * min_of(S.threads, config.limits().subgroup_size);
  config.q.launch<search_tiles<S, Source, Result>>(
      grid_of<S>(groups), in.template with_vector_width<S.vector_width>(),
      search_plan{static_cast<uint32_t>(tiles), static_cast<uint32_t>(subtile_items), counter.data(), found.data()},
      answer);
  constexpr tile_config concluding{.tier = S.tier, .threads = S.threads};
  if (groups > 1) config.q.launch<conclude_search<concluding, Result>>(grid_of<concluding>(1), found, answer);
}

/// Sets `*result` to the index of the first match in `in`, or to its size. A `bool` becomes `if_found` or its opposite.
template <class Source, class Result>
void search(const dispatch_config& config, const Source& in, Result* result, bool if_found) {
  if (in.size == 0) return config.q.fill(std::span(result, 1), static_cast<Result>(!if_found));
  dispatch_tier<sizeof(typename Source::item)>(config, [&]<tier Tier>() {
    search_in<reduce_config_for<Source, count_adder>(Tier)>(config, in,
                                                            search_answer<Result>{result, in.size, if_found});
  });
}

}  // namespace weft::detail::algorithms
