// Finds the first `k` numbers of an order without sorting the rest. Each pass counts one digit of the items in the
// bucket that holds the `k`th, until few enough items lie in or before that bucket. An item's index supplies its last
// digits.
#pragma once

#include <weft/algorithms/sort_order.hpp>
#include <weft/algorithms/team.hpp>

namespace weft::detail::algorithms {

/// An item that may be among the first `k`.
template <class Key> struct top_candidate {
  Key key;
  uint32_t index;
};

inline constexpr uint32_t bucket_bits = 11, bucket_count = 1 << bucket_bits;

constexpr tile_config selecting_config(tier kind) {
  if (kind == tier::large || kind == tier::small) return {.tier = kind, .threads = 256, .rows = 16};
  return {.tier = kind, .iterations = 1024};
}

/// The bits of an item's place in the order, or of its index, that one pass counts.
struct select_digit {
  uint32_t shift, is_of_index;
};

/// The bucket that holds the `k`th item.
template <class Word> struct select_bucket {
  Word low, high;
  uint32_t low_index, high_index;
  uint32_t items_before, is_final;
};

/// The state that the launches pass on. Pass `p` writes `buckets[p]` and then counts within that bucket.
template <class Word> struct select_pass {
  /// Returns the part of the previous pass's bucket that holds the `k`th item. Every group works that out for itself.
  template <tile_config S> select_bucket<Word> narrowed() const {
    if (ordinal == 0) return {};
    const select_bucket<Word> outer = buckets[ordinal - 1];
    if (outer.is_final != 0) return outer;
    constexpr uint32_t share = bucket_count / S.threads;
    const uint32_t* const mine = counts + (ordinal - 1) * bucket_count + local_id().x * share;
    uint32_t sum = 0, before = outer.items_before;
    for (uint32_t i = 0; i < share; ++i) sum += mine[i];
    if constexpr (S.threads > 1) before += group::exclusive_scan(sum, 0, std::plus{});
    auto& inner = shared<select_bucket<Word>>();
    if (before < k && k - before <= sum) {
      uint32_t i = 0;
      for (; k - before > mine[i]; ++i) before += mine[i];
      const uint32_t bucket = local_id().x * share + i, is_final = mine[i] <= capacity - before;
      const Word low = outer.low + (previous.is_of_index != 0 ? 0 : Word{bucket} << previous.shift);
      if (previous.is_of_index != 0) {
        const uint32_t low_index = outer.low_index + (bucket << previous.shift);
        inner = {low, low, low_index, low_index + ((1U << previous.shift) - 1), before, is_final};
      } else {
        inner = {low, low + ((Word{1} << previous.shift) - 1), 0, ~0U, before, is_final};
      }
    }
    if constexpr (S.threads > 1) group::barrier();
    return inner;
  }

  uint32_t ordinal, k, capacity;
  select_digit previous, digit;
  select_bucket<Word>* buckets;
  uint32_t* counts;  ///< The counts of each pass, followed by the number of candidates.
};

/// Calls `use(item, index)` for the thread's items of the tile that starts at `first`.
template <tile_config S, class In, class Use> void visit_tile(const In& in, size_t first, size_t size, const Use& use) {
  const uint32_t me = S.streams() ? 0 : local_id().x;
  const auto count = static_cast<uint32_t>(min_of(size - first, S.items())), start = static_cast<uint32_t>(first);
  const In tile = in + static_cast<ptrdiff_t>(first);
  if (S.streams() || count != S.items()) {
    for (uint32_t i = me; i < count; i += S.threads) use(load_item(tile, i), start + i);
    return;
  }
  raw_array<item_of<In>, S.rows> items;
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) items.set(r, (tile + me)[r * S.threads]);
#pragma unroll
  for (uint32_t r = 0; r < S.rows; ++r) use(items[r], start + me + r * S.threads);
}

template <tile_config S, class In, class Word = item_of<In>>
void count_buckets(In in, size_t size, select_pass<Word> pass) {
  declare_kernel<S>();
  const select_bucket<Word> bucket = pass.template narrowed<S>();
  if (global_id().x == 0) pass.buckets[pass.ordinal] = bucket;
  if (bucket.is_final != 0) return;
  auto& counts = shared<uint32_t[bucket_count]>();
  for (uint32_t i = local_id().x; i < bucket_count; i += S.threads) counts[i] = 0;
  if constexpr (S.threads > 1) group::barrier();
  for (size_t first = size_t{group_id().x} * S.items(); first < size; first += size_t{group_count().x} * S.items()) {
    visit_tile<S>(in, first, size, [&](Word place, uint32_t index) {
      // An item outside the bucket has either no digit, or one after that of the `k`th item.
      const Word above = place - bucket.low;
      const Word digit = (pass.digit.is_of_index != 0 ? index - bucket.low_index : above) >> pass.digit.shift;
      if (digit >= bucket_count || (pass.digit.is_of_index != 0 && above != 0)) return;
      if constexpr (S.threads > 1) {
        atomic_add<scope::group>(counts[digit], 1);
      } else {
        ++counts[digit];
      }
    });
  }
  if constexpr (S.threads > 1) group::barrier();
  for (uint32_t i = local_id().x; i < bucket_count; i += S.threads)
    if (counts[i] != 0) atomic_add(pass.counts[pass.ordinal * bucket_count + i], counts[i]);
}

/// Writes the items in or before the final bucket to `out`, in any order.
template <tile_config S, class In, class Word = item_of<In>>
void collect_candidates(In in, size_t size, select_pass<Word> pass, top_candidate<Word>* out) {
  declare_kernel<S>();

  const select_bucket<Word> bucket = pass.template narrowed<S>();
  const auto is_kept = [&](Word item, uint32_t index) {
    return (item < bucket.high) | ((item == bucket.high) & (index <= bucket.high_index));
  };
  for (size_t first = size_t{group_id().x} * S.items(); first < size; first += size_t{group_count().x} * S.items()) {
    uint32_t kept = 0;
    visit_tile<S>(in, first, size, [&](Word item, uint32_t index) { kept += is_kept(item, index); });
    if (team<S>::ballot(kept != 0) == 0) continue;
    uint32_t end = kept, start = 0;
    if constexpr (S.threads > 1) end = subgroup::inclusive_scan(kept, std::plus{});
    if (team<S>::lane() + 1 == team<S>::size()) start = atomic_add(pass.counts[pass.ordinal * bucket_count], end);
    uint32_t place = team<S>::broadcast(start, team<S>::size() - 1) + end - kept;
    if (kept == 0) continue;
    visit_tile<S>(in, first, size, [&](Word item, uint32_t index) {
      if (is_kept(item, index) && place < pass.capacity) overwrite(out[place++], {item, index});
    });
  }
}

/// Returns the `k` least of fewer than 2^32 unsigned numbers of `bits` bits, among others and among padding that comes
/// after every item.
template <tile_config S, class In, class Word = item_of<In>>
buffer<top_candidate<Word>> select_by_digits(const dispatch_config& config, const In& in, size_t size, uint32_t bits,
                                             uint32_t k) {
  select_digit digits[8];
  uint32_t passes = 0;
  for (uint32_t left = bits; left != 0;) digits[passes++] = {left -= min_of(left, bucket_bits), 0};
  if (size > size_t{1} << 2 * bucket_bits) digits[passes++] = {2 * bucket_bits, 1};
  // This leaves at most `bucket_count` equal items in the bucket, for which there is room.
  digits[passes++] = {bucket_bits, 1};

  const queue& q = config.q;
  buffer<top_candidate<Word>> candidates(q, k + std::max(bucket_count, k / 8));
  buffer<uint32_t> counts(q, passes * bucket_count + 1);
  buffer<select_bucket<Word>> buckets(q, passes);
  q.for_each(std::max(candidates.size(), counts.size()),
             [padded = candidates.span(), zeroed = counts.span()](size_t i) {
               if (i < padded.size()) padded[i] = {~Word{0}, ~0U};
               if (i < zeroed.size()) zeroed[i] = 0;
             });
  const grid shape = grid_of<S>(min_of(divide_up(size, (S.streams() ? 16 : 1) * S.items()),
                                       (S.streams() ? 4 : 8) * config.limits().compute_units));
  select_pass<Word> pass{0, k, static_cast<uint32_t>(candidates.size()), {}, {}, buckets.data(), counts.data()};
  for (; pass.ordinal < passes; ++pass.ordinal, pass.previous = pass.digit) {
    pass.digit = digits[pass.ordinal];
    q.launch<count_buckets<S, In>>(shape, in, size, pass);
  }
  q.launch<collect_candidates<S, In>>(shape, in, size, pass, candidates);
  return candidates;
}

}  // namespace weft::detail::algorithms
