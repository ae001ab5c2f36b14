// Stable selection: copy_if, unique and partition.
#pragma once

#include <weft/algorithms/look_back.hpp>
#include <weft/algorithms/ranges.hpp>

namespace weft::detail::algorithms {

constexpr tile_config select_config(tier kind, size_t item_bytes) {
  switch (kind) {
    case tier::large: return {.tier = kind, .threads = 384, .rows = items_that_fit(112, item_bytes, 28)};
    case tier::small: return {.tier = kind, .threads = 256, .rows = items_that_fit(80, item_bytes, 16)};
    case tier::processor:
      return {.tier = kind,
              .threads = processor_lanes,
              .rows = items_that_fit(16, item_bytes, 4),
              .iterations = items_that_fit(1024, item_bytes, 1024)};
    default: return {.tier = kind, .iterations = 4096};
  }
}

template <class Out> struct selection {
  Out out;
  size_t capacity;     ///< Nothing is written beyond this many items, so with 0 the launch only counts.
  size_t* count;       ///< Where the number of kept items goes.
  const size_t* kept;  ///< For a partition, the count from an earlier launch, which is where the rejected items start.
};

/// The selection kernel. The value of `in` is 1 for each item to keep, and 0 for the others.
template <tile_config S, bool Partitions, class Source, class Out, class T = Source::item>
void select_tiles(Source in, selection<Out> to, tile_schedule order, tile_state<size_t>* states) {
  declare_kernel<S>();
  const uint32_t width = team<S>::size(), lane = team<S>::lane(), subtile_items = team<S>::subtile_items();
  const size_t first = min_of(size_t{order.tile()} * S.items() + team<S>::id() * subtile_items, in.size);
  const auto count = static_cast<uint32_t>(min_of(in.size - first, subtile_items));

  // Takes the number of items that the team keeps, and returns the number that are kept before them.
  const auto kept_before = [&](size_t mine) {
    const size_t earlier = *team<S>::earlier_teams(optional_total(mine), count_adder{});
    size_t tiles = 0;
    if (team<S>::is_last()) {
      tiles = *look_back<S>(states, order, earlier + mine, in, count_adder{});
      if (lane == 0 && order.tile() + 1 == group_count().x) *to.count = tiles + earlier + mine;
    }
    return team<S>::from_last_team(tiles) + earlier;
  };
  const auto write = [&](size_t place, const T& item) {
    if (place < to.capacity) store_item(to.out, place, item);
  };

  uint32_t kept = 0;
  // Takes an item's offset in the subtile, and calls `place(is_kept, rank)` with its rank among the kept items or among
  // the rejected ones.
  const auto rank = [&](const T& item, uint32_t offset, bool exists, const auto& place) {
    const bool keeps = exists && in.map(item, first + offset) != 0;
    const uint64_t votes = team<S>::ballot(keeps);
    const uint32_t before = kept + team<S>::count_below(votes);
    if (keeps || (Partitions && exists)) place(keeps, keeps ? before : offset - before);
    kept += std::popcount(votes);
  };

  if constexpr (S.streams()) {
    const size_t start = kept_before(*fold_range<S>(in, first, first + count, count_adder{}));
    if (to.capacity == 0) return;
    const size_t others = Partitions ? *to.kept + first - start : 0;
    stream_rows<S>(in.data + first, count, [&](const T& item, uint32_t offset, uint32_t lanes) {
      rank(item, offset, team<S>::is_among(lanes),
           [&](bool keeps, uint32_t place) { write((keeps ? start : others) + place, item); });
    });
  } else {
    // Kept items go to the front of the team's shared memory and rejected ones to its back, so that the stores to the
    // output are coalesced.
    T* const stage = shared<raw_array<T, S.items()>>().data() + team<S>::id() * subtile_items;
    const auto gather = [&](const T& item, uint32_t offset, bool exists) {
      rank(item, offset, exists,
           [&](bool keeps, uint32_t place) { overwrite(stage[keeps ? place : subtile_items - 1 - place], item); });
    };
    if (count == subtile_items) {
      raw_array<T, S.rows> items;
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) items.set(r, load_item(in.data + first + lane, r * width));
#pragma unroll
      for (uint32_t r = 0; r < S.rows; ++r) gather(items[r], r * width + lane, true);
    } else {
      for (uint32_t row = 0; row < count; row += width)
        gather(load_clamped(in.data + first, row + lane, count), row + lane, row + lane < count);
    }
    const size_t start = kept_before(kept);
    if (to.capacity == 0 || start + kept > to.capacity) return;
    const Out out = to.out + start;
#pragma unroll 4
    for (uint32_t i = lane; i < kept; i += width) store_item(out, i, stage[i]);
    if constexpr (Partitions) {
      const size_t others = *to.kept + first - start;
      for (uint32_t i = lane; i < count - kept; i += width) write(others + i, stage[subtile_items - 1 - i]);
    }
  }
}

template <tile_config S, bool Partitions, class Source, class Out>
void select_in(const dispatch_config& config, const Source& in, const selection<Out>& to) {
  const size_t tiles = divide_up(in.size, S.items());
  tile_states<size_t> states(config.q, tiles);
  config.q.launch<select_tiles<S, Partitions, Source, Out>>(
      grid_of<S>(tiles), in.template with_vector_width<1>(), to,
      tile_schedule{.max_polls = config.max_polls, .reverse_tile_order = config.reverse_tile_order}, states.data());
}

template <bool Partitions, class Source, class Out, class T = Source::item>
void select(const dispatch_config& config, const Source& in, const selection<Out>& to) {
  if (in.size == 0) return config.q.fill(std::span(to.count, 1), 0);
  dispatch_tier<sizeof(T)>(config,
                           [&]<tier Tier>() { select_in<select_config(Tier, sizeof(T)), Partitions>(config, in, to); });
}

template <class Predicate> struct satisfies {
  template <class T> size_t operator()(const T& item, size_t /*index*/) const { return predicate(item) ? 1 : 0; }

  callable<Predicate> predicate;
};

template <class Accessor, class Equal> struct starts_run {
  using T = item_of<Accessor>;

  size_t operator()(const T& item, size_t index) const {
    return index == 0 || !equal(static_cast<const T&>(items[index - 1]), item) ? 1 : 0;
  }

  Accessor items;
  callable<Equal> equal;
};

/// Calls `submit(capacity)`, or throws if the result would not fit. An output that is shorter than the input first
/// takes `submit(0)`, which only counts, and a wait.
template <class Submit>
void submit_if_output_fits(const dispatch_config& config, const argument_checker& checker, size_t items,
                           size_t capacity, std::span<size_t> count, bool may_wait, const Submit& submit) {
  if (capacity < items) {
    if (!may_wait)
      checker.refuse("the output has room for " + decimal(capacity) +
                     " elements; a form that does not wait needs room for all " + decimal(items));
    submit(0);
    if (const size_t needed = read_one(config.q, count.data()); needed > capacity)
      checker.refuse("the result has " + decimal(needed) + " elements, and the output has room for " +
                     decimal(capacity));
  }
  submit(capacity);
}

template <class In, class Out, class Count, class Keep>
void copy_kept(const dispatch_config& config, const char* name, In& in, Out& out, Count& count, const Keep& keep,
               bool may_wait) {
  static_assert(std::is_same_v<value_type_of<In>, value_type_of<Out>>,
                "weft: the input and the output need the same type");
  const argument_checker checker(config.q, name);
  const auto items = checker.reads(in);
  const auto kept = checker.writes(out);
  const auto number = checker.result<size_t>(count);
  checker.require_disjoint(kept, items);
  checker.require_disjoint(number, items, kept);
  submit_if_output_fits(config, checker, items.size(), kept.size(), number, may_wait, [&](size_t capacity) {
    select<false>(config, mapped(items, keep),
                  selection<accessor_in<decltype(kept)>>{kept.data(), capacity, number.data(), nullptr});
  });
}

template <class In, class Equal> auto run_starts(In& in, const Equal& equal) {
  using accessor = std::conditional_t<contiguous_storage<In>, const value_type_of<In>*, decltype(accessor_of(in))>;
  return starts_run<accessor, Equal>{accessor_of(in), {equal}};
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Copies the items that satisfy `predicate` to the start of `out` in order, and writes their number to `count`, a
/// range of one element. `out` must be as long as `in`. The call does not wait.
template <any_range In, any_range Out, contiguous_storage Count, class Predicate>
void copy_if_async(const queue& q, In&& in, Out&& out, Count&& count, Predicate predicate) {
  using namespace detail::algorithms;
  copy_kept(dispatch_config(q), "weft::copy_if", in, out, count, satisfies<Predicate>{{predicate}}, false);
}

/// Copies the items that satisfy `predicate` to the start of `out` in order. Waits, and returns their number. Throws if
/// `out` is too short for them.
template <any_range In, any_range Out, class Predicate>
std::size_t copy_if(const queue& q, In&& in, Out&& out, Predicate predicate) {
  using namespace detail::algorithms;
  return wait_for<size_t>(q, [&](auto& count) {
    copy_kept(dispatch_config(q), "weft::copy_if", in, out, count, satisfies<Predicate>{{predicate}}, true);
  });
}

/// Copies the first item of each run of equal items to the start of `out`, and writes their number to `count`, a range
/// of one element. `out` must be as long as `in`. The call does not wait.
template <any_range In, any_range Out, contiguous_storage Count, class Equal = std::equal_to<>>
void unique_async(const queue& q, In&& in, Out&& out, Count&& count, Equal equal = {}) {
  using namespace detail::algorithms;
  copy_kept(dispatch_config(q), "weft::unique", in, out, count, run_starts(in, equal), false);
}

/// Copies the first item of each run of equal items to the start of `out`. Waits, and returns their number. Throws if
/// `out` is too short for them.
template <any_range In, any_range Out, class Equal = std::equal_to<>>
std::size_t unique(const queue& q, In&& in, Out&& out, Equal equal = {}) {
  using namespace detail::algorithms;
  return wait_for<size_t>(q, [&](auto& count) {
    copy_kept(dispatch_config(q), "weft::unique", in, out, count, run_starts(in, equal), true);
  });
}

/// Copies the items that satisfy `predicate` to `out`, followed by the other items, both in order. Writes the number
/// that satisfy it to `count`, a range of one element. The call does not wait.
template <any_range In, any_range Out, contiguous_storage Count, class Predicate>
void partition_async(const queue& q, In&& in, Out&& out, Count&& count, Predicate predicate) {
  using namespace detail::algorithms;
  static_assert(std::is_same_v<value_type_of<In>, value_type_of<Out>>,
                "weft: the input and the output need the same type");
  const argument_checker checker(q, "weft::partition");
  const auto items = checker.reads(in);
  const auto parts = checker.writes(out);
  const auto number = checker.result<size_t>(count);
  checker.require_same_size(items, parts);
  checker.require_disjoint(parts, items);
  checker.require_disjoint(number, items, parts);
  const auto flags = mapped(items, satisfies<Predicate>{{predicate}});
  buffer<size_t> kept(q, 1);
  const dispatch_config config(q);
  using target = selection<accessor_in<decltype(parts)>>;
  select<true>(config, flags, target{parts.data(), 0, kept.data(), nullptr});
  select<true>(config, flags, target{parts.data(), parts.size(), number.data(), kept.data()});
}

/// Copies the items that satisfy `predicate` to `out`, followed by the other items, both in order. Waits, and returns
/// the number that satisfy it.
template <any_range In, any_range Out, class Predicate>
std::size_t partition(const queue& q, In&& in, Out&& out, Predicate predicate) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& count) { weft::partition_async(q, in, out, count, predicate); });
}

}  // namespace weft
