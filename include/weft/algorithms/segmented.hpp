// Reductions of many segments, whose bounds are given by offsets or by runs of equal keys.
#pragma once

#include <weft/algorithms/reduce.hpp>
#include <weft/algorithms/scan.hpp>
#include <weft/algorithms/segment_offsets.hpp>
#include <weft/algorithms/select.hpp>

#include <stdexcept>

namespace weft::detail::algorithms {

template <class Offsets> struct segments : segment_offsets<Offsets> {
  uint32_t* is_bad;  ///< `check_offsets` sets this flag, so that the later launches touch nothing.
  uint32_t block_bits;
};

template <class Offsets> void check_offsets(segments<Offsets> all, size_t items) {
  const size_t i = global_id().x;
  if (i >= all.count || all.lies_within(i, items)) return;
  atomic_store(*all.is_bad, 1);
  throw std::out_of_range("weft::segmented_reduce: the offsets must not fall, and must lie within the input");
}

/// Spreads long segments over the device: each team totals one block of items, if the block lies within one segment.
template <tile_config S, class Source, class Offsets, class Op, class T = Source::value>
void fold_blocks(Source in, segments<Offsets> all, Op op, T* totals) {
  declare_kernel<S>();
  const size_t block = size_t{group_id().x} * team<S>::count() + team<S>::id();
  const size_t first = block << all.block_bits, last = (block + 1) << all.block_bits;
  if (*all.is_bad != 0) return;
  const size_t segment = all.around(first);
  if (first < all.start(segment) || all.start(segment + 1) < last) return;
  const optional_total<T> total = fold_range<S>(in, first, last, op);
  if (team<S>::lane() == 0) overwrite(totals[block], *total);
}

/// Reduces `share` segments in each team. A lane reduces a short segment by itself, and the whole team then reduces
/// each long one.
template <tile_config S, class Source, class Offsets, class Op, class Out, class T = Source::value>
void fold_segments(Source in, segments<Offsets> all, uint32_t share, T init, Op op, const T* totals, Out out) {
  declare_kernel<S>();
  if (*all.is_bad != 0) return;
  const uint32_t lane = team<S>::lane();
  const size_t base = (size_t{group_id().x} * team<S>::count() + team<S>::id()) * share;
  const bool has_segment = lane < share && base + lane < all.count;
  const size_t start = has_segment ? all.start(base + lane) : 0, end = has_segment ? all.start(base + lane + 1) : 0;
  const bool is_long = end - start > 32;
  if (has_segment && !is_long) {
    T total = init;
    for (size_t i = start; i < end; ++i) overwrite(total, op(total, in[i]));
    store_item(out, base + lane, static_cast<item_of<Out>>(total));
  }
  for (uint64_t left = team<S>::ballot(is_long); left != 0; left &= left - 1) {
    const size_t segment = base + std::countr_zero(left), last = all.start(segment + 1);
    optional_total<T> total = init;
    // Combine the items before the segment's whole blocks, then those blocks' totals, then the items after them.
    for (size_t first = all.start(segment); first < last;) {
      const size_t block = first >> all.block_bits, last_block = last >> all.block_bits;
      if (block << all.block_bits == first && block < last_block) {
        constexpr tile_config compact{.tier = S.tier, .threads = S.threads};
        total = total.combine(
            fold_range<compact>(source<const T*, convert_to<T>>{totals, last_block, {}}, block, last_block, op), op);
        first = last_block << all.block_bits;
      } else {
        const size_t stop = min_of((block + 1) << all.block_bits, last);
        total = total.combine(fold_range<S>(in, first, stop, op), op);
        first = stop;
      }
    }
    if (lane == 0) store_item(out, segment, static_cast<item_of<Out>>(*total));
  }
}

template <tile_config S, class Source, class Offsets, class Op, class Out, class T = Source::value>
void reduce_segments_in(const dispatch_config& config, const Source& in, const Offsets& offsets, const Out& out,
                        const T& init, const Op& op) {
  const uint32_t width = min_of(S.threads, config.limits().subgroup_size), teams = S.threads / width;
  const auto block_bits = std::max<uint32_t>(11, std::bit_width(in.size) / 2);
  const size_t blocks = in.size >> block_bits;
  const auto share = static_cast<uint32_t>(std::clamp<size_t>(4096 / (in.size / out.size() + 1), 1, width));
  buffer<uint32_t> is_bad(config.q, 1);
  buffer<T> totals(config.q, blocks);
  config.q.fill(is_bad, 0);
  const segments<Offsets> all{{offsets, out.size()}, is_bad.data(), block_bits};
  const Source vectors = in.template with_vector_width<S.vector_width>();
  config.q.launch<check_offsets<Offsets>>(threads(out.size()), all, in.size);
  config.q.launch<fold_blocks<S, Source, Offsets, Op>>(grid_of<S>(divide_up(blocks, teams)), vectors, all, op, totals);
  config.q.launch<fold_segments<S, Source, Offsets, Op, accessor_in<Out>>>(
      grid_of<S>(divide_up(out.size(), size_t{share} * teams)), vectors, all, share, init, op, totals, out.data());
}

/// What a scan carries to reduce by key: how many runs of equal keys have begun, and the total of the last run.
template <class T> struct run_total {
  size_t runs;
  T total;
};

template <class T, class Starts> struct mark_runs {
  template <class Item> run_total<T> operator()(const Item& item, size_t index) const {
    return {starts(starts.items[index], index), static_cast<T>(item)};
  }

  Starts starts;
};

template <class T, class Op> struct join_runs {
  run_total<T> operator()(const run_total<T>& a, const run_total<T>& b) const {
    return {a.runs + b.runs, b.runs != 0 ? T(b.total) : op(a.total, b.total)};
  }

  combiner<T, Op> op;
};

/// A scan's sink that, at the last item of a run, writes the run's total and the next run's key.
template <class Keys, class Out, class Starts> struct run_sink {
  template <uint32_t Width> run_sink with_vector_width() const { return *this; }

  template <uint32_t Width, class Value>
  void store(const raw_array<Value, Width>& values, size_t first, size_t size) const {
#pragma unroll
    for (uint32_t i = 0; i < Width; ++i) {
      const size_t next = first + i + 1, runs = values[i].runs;
      if (next > size) continue;
      if (next == 1 && capacity != 0) store_item(keys, 0, starts.items[0]);
      if (next == size) {
        *count = runs;
      } else if (starts(starts.items[next], next) == 0) {
        continue;
      } else if (runs < capacity) {
        store_item(keys, runs, starts.items[next]);
      }
      if (runs <= capacity) store_item(data, runs - 1, static_cast<item_of<Out>>(values[i].total));
    }
  }

  Starts starts;
  Keys keys;
  Out data;
  size_t capacity;
  size_t* count;
};

template <class Keys, class Values, class OutKeys, class OutValues, class Count, class Op, class Equal>
void reduce_runs(const dispatch_config& config, Keys& keys, Values& values, OutKeys& out_keys, OutValues& out_values,
                 Count& count, const Op& op, const Equal& equal, bool may_wait) {
  static_assert(std::is_same_v<value_type_of<Keys>, value_type_of<OutKeys>>,
                "weft: the input and output keys need the same type");
  using T = widened<value_type_of<Values>, OutValues, Op>;
  const argument_checker checker(config.q, "weft::reduce_by_key");
  const auto labels = checker.reads(keys, "the range of keys");
  const auto items = checker.reads(values, "the range of values");
  const auto firsts = checker.writes(out_keys, "the output for keys");
  const auto totals = checker.writes(out_values, "the output for values");
  const auto number = checker.result<size_t>(count);
  checker.require_same_size(labels, items);
  checker.require_same_size(firsts, totals);
  checker.require_disjoint(firsts, labels, items, totals);
  checker.require_disjoint(totals, labels, items);
  checker.require_disjoint(number, labels, items, firsts, totals);
  if (items.empty()) return config.q.fill(number, 0);
  using starts = starts_run<accessor_in<decltype(labels)>, Equal>;
  const starts heads{labels.data(), {equal}};
  submit_if_output_fits(config, checker, items.size(), totals.size(), number, may_wait, [&](size_t capacity) {
    scan(config, mapped(items, mark_runs<T, starts>{heads}),
         run_sink<accessor_in<decltype(firsts)>, accessor_in<decltype(totals)>, starts>{
             heads, firsts.data(), totals.data(), capacity, number.data()},
         join_runs<T, Op>{{{op}}}, {}, {});
  });
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sets `out[s]` to `init` and the items from `offsets[s]` up to `offsets[s + 1]` combined in order. If the offsets
/// decrease or pass the end of `in`, nothing is written and the next wait throws.
template <any_range In, any_range Offsets, any_range Out, class Init = value_type_of<In>, class Op = std::plus<>>
void segmented_reduce(const queue& q, In&& in, Offsets&& offsets, Out&& out, Init init = {}, Op op = {}) {
  using namespace detail::algorithms;
  using T = widened<accumulator_of<Init, value_type_of<In>>, Out, Op>;
  const argument_checker checker(q, "weft::segmented_reduce");
  const auto items = checker.reads(in);
  const auto bounds = checker.reads(offsets, "the range of offsets");
  const auto totals = checker.writes(out);
  checker.require_disjoint(totals, items, bounds);
  if (totals.empty() && bounds.size() <= 1) return;
  if (bounds.size() != totals.size() + 1)
    checker.refuse(detail::decimal(totals.size()) + " segments need " + detail::decimal(totals.size() + 1) +
                   " offsets, and there are " + detail::decimal(bounds.size()));
  const dispatch_config config(q);
  dispatch_tier<std::max(sizeof(value_type_of<In>), sizeof(T))>(config, [&]<tier Tier>() {
    reduce_segments_in<reduce_config(Tier, sizeof(value_type_of<In>))>(
        config, converted<T>(items), bounds.data(), totals, static_cast<T>(init), combiner<T, Op>{{op}});
  });
}

/// For each run of equal keys, writes its first key and its values combined in order. Writes the number of runs to
/// `count`, a range of one element. The outputs must be as long as the inputs. The call does not wait.
template <any_range Keys, any_range Values, any_range OutKeys, any_range OutValues, contiguous_storage Count,
          class Op = std::plus<>, class Equal = std::equal_to<>>
void reduce_by_key_async(const queue& q, Keys&& keys, Values&& values, OutKeys&& out_keys, OutValues&& out_values,
                         Count&& count, Op op = {}, Equal equal = {}) {
  detail::algorithms::reduce_runs(detail::algorithms::dispatch_config(q), keys, values, out_keys, out_values, count, op,
                                  equal, false);
}

/// For each run of equal keys, writes its first key and its values combined in order. Waits, and returns the number of
/// runs. Throws if the outputs are too short for them.
template <any_range Keys, any_range Values, any_range OutKeys, any_range OutValues, class Op = std::plus<>,
          class Equal = std::equal_to<>>
std::size_t reduce_by_key(const queue& q, Keys&& keys, Values&& values, OutKeys&& out_keys, OutValues&& out_values,
                          Op op = {}, Equal equal = {}) {
  return detail::algorithms::wait_for<std::size_t>(q, [&](auto& count) {
    detail::algorithms::reduce_runs(detail::algorithms::dispatch_config(q), keys, values, out_keys, out_values, count,
                                    op, equal, true);
  });
}

}  // namespace weft
