// Histograms. A group counts in several copies of the bins in shared memory, so that its threads seldom contend.
#pragma once

#include <weft/algorithms/even_bins.hpp>
#include <weft/algorithms/items.hpp>
#include <weft/algorithms/ranges.hpp>

#include <limits>
#include <utility>

namespace weft::detail::algorithms {

constexpr tile_config histogram_config(tier kind, size_t item_bytes) {
  switch (kind) {
    case tier::large:
      return {.tier = kind,
              .threads = 512,
              .vector_width = vector_width_for(item_bytes, 16),
              .rows = items_that_fit(32, item_bytes, item_bytes == 1 ? 2 : 4)};
    case tier::small:
      return {.tier = kind,
              .threads = 256,
              .vector_width = vector_width_for(item_bytes, 16),
              .rows = items_that_fit(32, item_bytes, 2)};
    case tier::processor: return {.tier = kind, .threads = 1, .rows = 4};
    default: return {.tier = kind};
  }
}

/// The output counts, of one or two words each. The carry is explicit, since not every device has 64-bit atomics.
struct bin_counts {
  void add(size_t bin, uint32_t count) const {
    if (!is_wide) {
      atomic_add(words[bin], count);
    } else if (atomic_add(words[2 * bin], count) + count < count) {
      atomic_add(words[2 * bin + 1], 1);
    }
  }

  std::span<uint32_t> all_words() const { return {words, is_wide ? 2 * bins : bins}; }

  uint32_t* words;
  size_t bins;
  bool is_wide;
};

/// Calls `use(item, index)` for the group's share of `items`, in no particular order. `index` is the item's position
/// among those that the thread loaded together.
template <tile_config S, class Items, class Use, class T = item_in<Items>>
void visit_share(const Items& items, uint32_t first_aligned, const Use& use) {
  const size_t head = first_aligned == S.vector_width ? items.size() : min_of(items.size(), first_aligned);
  const size_t tiles = (items.size() - head) / S.items(), share = divide_up(tiles, group_count().x);
  const size_t first = group_id().x * share, last = min_of(first + share, tiles);
  for (size_t tile = first; tile < last; ++tile) {
    const auto mine = items.data() + head + tile * S.items() + local_id().x * S.vector_width;
    item_vector<T, S.vector_width> vectors[S.rows];
#pragma unroll
    for (uint32_t r = 0; r < S.rows; ++r)
      vectors[r] = load_vector<S.vector_width>(mine + r * S.threads * S.vector_width);
#pragma unroll
    for (uint32_t i = 0; i < S.thread_items(); ++i) use(vectors[i / S.vector_width][i % S.vector_width], i);
  }
  const size_t tiled = tiles * S.items();
  for (size_t i = global_id().x; i < items.size() - tiled; i += global_size().x)
    use(items.data()[i < head ? i : i + tiled], 0);
}

/// The histogram kernel. `binner(item, add)` calls `add` with each bin that the item counts in. If `copies` is 0, the
/// bins do not fit in shared memory, and threads add straight to `counts`.
template <tile_config S, class Items, class Binner, class T = item_in<Items>>
void count_bins(Items items, uint32_t first_aligned, Binner binner, bin_counts counts, uint32_t copies) {
  declare_kernel<S>();
  if (copies == 0) {
    for (size_t i = global_id().x; i < items.size(); i += global_size().x)
      binner(static_cast<const T&>(items.data()[i]), [&](size_t bin) { counts.add(bin, 1); });
    return;
  }
  uint32_t* const local = dynamic_shared<uint32_t>().data();
  const auto bins = static_cast<uint32_t>(counts.bins);
  const uint32_t me = local_id().x;
  for (uint32_t i = me; i < bins * copies; i += S.threads) local[i] = 0;
  group::barrier();
  visit_share<S>(items, first_aligned, [&](const T& item, uint32_t place) {
    binner(item, [&](size_t bin) {
      uint32_t& count = local[static_cast<uint32_t>(bin) * copies + ((S.threads == 1 ? place : me) & (copies - 1))];
      if constexpr (S.threads == 1) {
        ++count;
      } else {
        atomic_add<scope::group>(count, 1);
      }
    });
  });
  group::barrier();
  for (uint32_t bin = me; bin < bins; bin += S.threads) {
    uint32_t sum = 0;
    for (uint32_t copy = 0; copy < copies; ++copy) sum += local[bin * copies + ((copy + me) & (copies - 1))];
    if (sum != 0) counts.add(bin, sum);
  }
}

/// Chooses the number of groups and of copies, and launches `count_bins` to add the items to `counts`.
template <tile_config S, class Items, class Binner>
void count_in(const dispatch_config& config, const Items& items, const Binner& binner, const bin_counts& counts) {
  // A group needs enough items to repay clearing and summing its bins, and few enough to keep its counts in 32 bits.
  const size_t min_share = S.threads == 1 ? std::max<size_t>(1 << 15, 4 * counts.bins) : S.items();
  const size_t shares = divide_up(items.size(), min_share), units = config.limits().compute_units;
  const size_t groups =
      std::max(min_of(shares, std::clamp(shares / 8, 2 * units, 12 * units)), divide_up(items.size(), size_t{1} << 30));
  const size_t copy_bytes = counts.bins * sizeof(uint32_t), capacity = config.limits().max_shared_bytes;
  const size_t wanted = min_of(items.size() / groups / 4 / counts.bins, S.threads == 1 ? S.rows : 32);
  const size_t copies =
      copy_bytes > capacity
          ? 0
          : std::bit_floor(std::clamp<size_t>(min_of(capacity, S.threads == 1 ? 16 << 10 : 64 << 10) / copy_bytes, 1,
                                              std::max<size_t>(wanted, 1)));
  config.q.launch<count_bins<S, Items, Binner>>(grid_of<S>(groups, copies * copy_bytes), items,
                                                first_aligned_index<S.vector_width>(items.data()), binner, counts,
                                                static_cast<uint32_t>(copies));
}

template <class Function> struct bin_by {
  template <class T, class Add> void operator()(const T& item, const Add& add) const {
    const auto bin = function(item);
    static_assert(
        std::is_integral_v<decltype(bin)>,
        "weft: a bin is an integer; give the histogram a function that makes one, or a lower and an upper bound");
    // A negative bin converts to a large number, so one comparison rejects it too.
    if (static_cast<size_t>(bin) < bins) add(static_cast<size_t>(bin));
  }

  callable<Function> function;
  size_t bins;
};

/// Uses an item as its own bin with no range check, for 8-bit items whose every value has a bin.
struct bin_by_value {
  template <class T, class Add> void operator()(const T& item, const Add& add) const { add(item); }
};

/// Checks the ranges, and calls `count(items, counts, checker)` if there are any bins.
template <class In, class Counts, class Count>
void with_bins(const dispatch_config& config, In& in, Counts& counts, const Count& count) {
  using word = value_type_of<Counts>;
  static_assert(atomic_integer<word>, "weft: a histogram's counts are integers of 32 or 64 bits");
  const argument_checker checker(config.q, "weft::histogram");
  const auto items = checker.reads(in);
  const auto bins = checker.writes(counts, "the range of counts");
  checker.require_disjoint(bins, items);
  if (std::cmp_greater(items.size(), std::numeric_limits<word>::max()))
    checker.refuse(decimal(items.size()) + " items could overflow a count; use counts of 64 bits");
  if (bins.size() > size_t{1} << 31) checker.refuse(decimal(bins.size()) + " bins are more than the limit of 2^31");
  if (!bins.empty())
    count(for_kernel(items), bin_counts{reinterpret_cast<uint32_t*>(bins.data()), bins.size(), sizeof(word) == 8},
          checker);
}

template <class Items, class Binner, class T = item_in<Items>>
void add_counts(const dispatch_config& config, const Items& items, const Binner& binner, const bin_counts& counts) {
  if (items.empty()) return;
  dispatch_tier<sizeof(T)>(
      config, [&]<tier Tier>() { count_in<histogram_config(Tier, sizeof(T))>(config, items, binner, counts); });
}

/// Clears the counts and adds the items to them, with the binner that `make_binner(bins, checker)` returns.
template <class In, class Counts, class Make>
void histogram(const dispatch_config& config, In& in, Counts& counts, const Make& make_binner) {
  with_bins(config, in, counts, [&](const auto& items, const bin_counts& to, const argument_checker& checker) {
    const auto binner = make_binner(to.bins, checker);
    config.q.fill(to.all_words(), 0);
    add_counts(config, items, binner, to);
  });
}

template <class In, class Counts, class Lower, class Upper>
void count_integers(const dispatch_config& config, In& in, Counts& counts, Lower lower, Upper upper) {
  using level = std::conditional_t<widens<value_type_of<In>, std::int64_t>(), std::int64_t, uint64_t>;
  with_bins(config, in, counts, [&](const auto& items, const bin_counts& out, const argument_checker& checker) {
    if (!std::in_range<level>(+lower) || !std::in_range<level>(+upper))
      checker.refuse("no 64-bit integer type holds both the bounds and the items");
    const auto from = static_cast<level>(lower), to = static_cast<level>(upper);
    if (from >= to) checker.refuse("the lower bound must be below the upper one");
    const uint64_t width = static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
    config.q.fill(out.all_words(), 0);
    if constexpr (sizeof(Lower) > 4 || sizeof(Upper) > 4 || std::is_signed_v<Lower> != std::is_signed_v<Upper>)
      if (width > uint64_t{1} << 32)
        return add_counts(config, items, wide_integer_bins<level>(from, width, out.bins), out);
    add_counts(config, items, integer_bins<level>(from, width, out.bins), out);
  });
}

template <class Items, class T = item_in<Items>>
void count_in_range(const dispatch_config& config, const Items& items, const real_range& range, bin_counts to) {
  using value = std::conditional_t<number<T>, T, double>;
  const int128 first = range.edge<value>(0), last = range.edge<value>(range.bins) - 1;
  if (last < first) return config.q.fill(to.all_words(), 0);
  buffer<typename real_bins<value>::word> edges(config.q, to.bins);
  const real_bins<value> binner(range, first, last, edges.data());
  // One launch clears the counts and writes the edges, since launches are most of a small histogram's time.
  config.q.for_each(to.all_words().size(), [=](size_t i) {
    to.words[i] = 0;
    binner.write_edge(range, i);
  });
  add_counts(config, items, binner, to);
}

template <class In, class Counts, class Lower, class Upper>
void count_reals(const dispatch_config& config, In& in, Counts& counts, const Lower& lower, const Upper& upper) {
  with_bins(config, in, counts, [&](const auto& items, const bin_counts& to, const argument_checker& checker) {
    const auto exactly = [&]<class Bound>(const Bound& bound) {
      if constexpr (any_float<Bound>)
        if (!is_finite(bound)) checker.refuse("the bounds must be finite");
      return dyadic::of(bound);
    };
    const real_range range{exactly(lower), exactly(upper), static_cast<uint32_t>(to.bins)};
    if ((range.upper + -range.lower).mantissa <= 0) checker.refuse("the lower bound must be below the upper one");
    count_in_range(config, items, range, to);
  });
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Sets `counts[b]` to the number of items for which `bin_of(item)` is `b`. Items with no such bin are ignored. Counts
/// are integers of 32 or 64 bits.
template <any_range In, contiguous_storage Counts, class Function>
void histogram(const queue& q, In&& in, Counts&& counts, Function bin_of) {
  using namespace detail::algorithms;
  detail::algorithms::histogram(dispatch_config(q), in, counts,
                                [&](size_t bins, const argument_checker&) { return bin_by<Function>{{bin_of}, bins}; });
}

/// Sets `counts[b]` to the number of items that equal `b`. The items are integers, and those with no bin are ignored.
template <any_range In, contiguous_storage Counts> void histogram(const queue& q, In&& in, Counts&& counts) {
  using namespace detail::algorithms;
  if constexpr (std::is_same_v<value_type_of<In>, std::uint8_t>)
    if (std::size(counts) > 255)
      return detail::algorithms::histogram(dispatch_config(q), in, counts,
                                           [](size_t, const argument_checker&) { return bin_by_value{}; });
  weft::histogram(q, in, counts, std::identity{});
}

/// Counts the items in bins of equal width, from `lower` up to but not including `upper`. Items outside that range are
/// ignored.
template <any_range In, contiguous_storage Counts, class Lower, class Upper>
void histogram(const queue& q, In&& in, Counts&& counts, Lower lower, Upper upper) {
  using namespace detail::algorithms;
  if constexpr (any_float<value_type_of<In>> || any_float<Lower> || any_float<Upper>) {
    count_reals(dispatch_config(q), in, counts, lower, upper);
  } else {
    count_integers(dispatch_config(q), in, counts, lower, upper);
  }
}

}  // namespace weft
