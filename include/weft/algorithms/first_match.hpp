// The search kernel. Teams take the chunks of a range in turn, and stop once an earlier chunk is known to have a match.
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
  uint32_t chunk_items;
  uint32_t* first_chunk;  ///< The earliest chunk with a match so far, or null if each team has too little to skip.
  size_t* found;          ///< Each group's first match, if there are several groups.
};

/// The value of `in` is 1 for each item that matches, and 0 for the others.
template <tile_config S, class Source, class Result>
void search_chunks(Source in, search_plan plan, search_answer<Result> answer) {
  declare_kernel<S>();
  const uint32_t teams = group_count().x * team<S>::count(), lane = team<S>::lane();
  size_t found = in.size;
  for (uint32_t chunk = group_id().x * team<S>::count() + team<S>::id();; chunk += teams) {
    const size_t first = size_t{chunk} * plan.chunk_items, last = min_of(first + plan.chunk_items, in.size);
    if (first >= last) break;
    // The flag is used only after the chunk, so that its load overlaps those of the items.
    const uint32_t first_chunk = plan.first_chunk != nullptr ? atomic_load(*plan.first_chunk) : ~0U;
    if (team<S>::broadcast(*fold_range<S>(in, first, last, combiner<uint32_t, std::bit_or<>>{})) != 0) {
      if (lane == 0 && plan.first_chunk != nullptr && chunk < first_chunk) atomic_min(*plan.first_chunk, chunk);
      if constexpr (std::is_same_v<Result, bool>) {
        found = first;
      } else {
#pragma unroll 4
        for (size_t i = first + lane; i < last; i += team<S>::size()) found = min_of(found, in[i] != 0 ? i : in.size);
      }
      break;
    }
    // Any match answers a question of yes or no.
    if (team<S>::broadcast(first_chunk) < (std::is_same_v<Result, bool> ? ~0U : chunk + teams)) break;
  }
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
  const uint32_t width = min_of(S.threads, config.limits().subgroup_size), teams = S.threads / width;
  // A whole group is one team on a processor, where each chunk should repay its share of the flag's cache line.
  const size_t blocks = team<S>::is_whole_group ? divide_up(4096, S.items()) : 1;
  const size_t min_chunk_items = blocks * S.thread_items() * width;
  const size_t chunk_items = min_chunk_items * divide_up(in.size, min_chunk_items << 31);
  const size_t tiles = divide_up(in.size, chunk_items * teams);
  const size_t resident = config.limits().compute_units * (S.tier == tier::processor ? 1 : 8);
  const size_t groups = tiles <= 2 ? 1 : min_of(S.tier == tier::processor ? divide_up(tiles, 4) : tiles, resident);
  buffer<size_t> found;
  buffer<uint32_t> first_chunk;
  if (groups > 1) found = buffer<size_t>(config.q, groups);
  if (groups > 1 && tiles > config.min_skipped_chunks * groups) {
    first_chunk = buffer<uint32_t>(config.q, 1);
    config.q.fill(first_chunk, ~0U);
  }
  config.q.launch<search_chunks<S, Source, Result>>(
      grid_of<S>(groups), in.template with_vector_width<S.vector_width>(),
      search_plan{static_cast<uint32_t>(chunk_items), first_chunk.data(), found.data()}, answer);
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
