// The first few items of an order. A filter leaves some candidates, and only those are sorted.
#pragma once

#include <weft/algorithms/argsort.hpp>
#include <weft/algorithms/radix_select.hpp>

namespace weft::detail::algorithms {

template <class Less> struct by_key_then_index {
  template <class Key> bool operator()(const top_candidate<Key>& a, const top_candidate<Key>& b) const {
    const bool leads = less(a.key, b.key), trails = less(b.key, a.key);
    return leads | (!trails & (a.index < b.index));
  }

  Less less;
};

/// Keeps the first `k` items of each part of the input, in a heap whose root is the last of them. A part has one thread
/// or, on a processor, one vector whose lanes share the filter and all do the same to the heap.
template <tile_config S, class In, class Less, class Key = item_of<In>>
void keep_in_heaps(In in, size_t size, uint32_t k, size_t parts, Less less, top_candidate<Key>* heaps) {
  declare_kernel<S>();
  constexpr uint32_t lanes = S.tier == tier::processor ? S.threads : 1;
  const size_t part = lanes == 1 ? global_id().x : group_id().x, last = size * (part + 1) / parts;
  if (part >= parts) return;
  top_candidate<Key>* const heap = heaps + part * k;
  const by_key_then_index<Less> precedes{less};
  const auto sink = [&](uint32_t place, const top_candidate<Key> item) {
    for (uint32_t child = 2 * place + 1; child < k; place = child, child = 2 * place + 1) {
      if (child + 1 < k) child += precedes(heap[child], heap[child + 1]) ? 1 : 0;
      if (!precedes(item, heap[child])) break;
      overwrite(heap[place], heap[child]);
    }
    overwrite(heap[place], item);
  };

  size_t next = size * part / parts;
  for (uint32_t i = k; i-- != 0; ++next) sink(i, {in[next], static_cast<uint32_t>(next)});
  const auto offer = [&](size_t index) {
    if (const Key item = in[index]; less(item, heap[0].key)) sink(0, {item, static_cast<uint32_t>(index)});
  };
  // Few items enter the heap, so a whole block is tested without a branch.
  constexpr uint32_t rows = items_that_fit(64, sizeof(Key), lanes == 1 ? 16 : 4);
  for (; next + rows * lanes <= last; next += rows * lanes) {
    const Key root = heap[0].key;
    uint64_t entering = 0;
#pragma unroll
    for (uint32_t r = 0; r < rows; ++r) {
      const bool enters =
          less(load_item(in + static_cast<ptrdiff_t>(next + r * lanes), lanes == 1 ? 0 : local_id().x), root);
      entering |= (lanes == 1 ? uint64_t{enters} : subgroup::ballot(enters)) << r * lanes;
    }
    for (; entering != 0; entering &= entering - 1) offer(next + std::countr_zero(entering));
  }
  for (; next < last; ++next) offer(next);
}

/// Returns sorted candidates that start with the first `k` items. The input has at least `8 * k` items. Unless `Bits`
/// is 0, they are unsigned numbers of that many bits, in rising order.
template <uint32_t Bits, class In, class Less, class Key = item_of<In>>
buffer<top_candidate<Key>> find_candidates(const dispatch_config& config, const In& in, size_t size, uint32_t k,
                                           const Less& less) {
  buffer<top_candidate<Key>> found;
  dispatch_tier<sizeof(Key)>(config, [&]<tier Tier>() {
    constexpr bool is_gpu = Tier == tier::large || Tier == tier::small;
    constexpr tile_config S =
        Tier == tier::processor ? tile_config{.tier = Tier, .threads = processor_lanes} : searching_config(Tier);
    const size_t parts = std::clamp<size_t>(size / (size_t{16} * std::max(k, is_gpu ? 4U : 1024U)), 1,
                                            (is_gpu ? 256 : 1) * config.limits().compute_units);
    if constexpr (Bits != 0) {
      // On a processor, heaps are faster as long as few items enter them.
      if (is_gpu || k > size / parts / 128) {
        found = select_by_digits<selecting_config(Tier)>(config, in, size, Bits, k);
        return;
      }
    }
    if constexpr (Bits == 0 || !is_gpu) {
      found = buffer<top_candidate<Key>>(config.q, parts * k);
      config.q.launch<keep_in_heaps<S, In, Less>>(grid_of<S>(divide_up(parts, is_gpu ? S.threads : 1)), in, size, k,
                                                  parts, less, found);
    }
  });
  algorithms::sort(config, found.span(), std::span<no_value>(), by_key_then_index<Less>{less});
  return found;
}

template <class In, class Out, class Indices, class Less>
void first_items(const queue& q, const argument_checker& checker, const In& items, const Out& out,
                 const Indices& indices, const Less& less) {
  using key = item_in<In>;
  using index = item_in<Indices>;
  checker.require_disjoint(out, items);
  const size_t k = out.size();
  if (k > items.size())
    checker.refuse("the output asks for " + decimal(k) + " items, and the input has " + decimal(items.size()));
  if (k == 0) return;
  const dispatch_config config(q);
  const auto write = [&](const auto& key_at, [[maybe_unused]] const auto& index_at) {
    q.for_each(k, [=, to = out.data(), origins = indices.data()](size_t i) {
      store_as(to, i, key_at(i));
      if constexpr (has_values<index>) store_as(origins, i, index_at(i));
    });
  };
  if (k > items.size() / 8 || items.size() > std::numeric_limits<uint32_t>::max()) {
    buffer<index> origins(q, has_values<index> ? items.size() : 0);
    const buffer<key> sorted = sorted_copy(config, items, origins.span(), less, true);
    return write([keys = sorted.data()](size_t i) { return keys[i]; },
                 [from = origins.data()](size_t i) { return from[i]; });
  }
  const auto found = [&] {
    if constexpr (orders_digits<Less, key>) {
      const transformed<accessor_in<In>, digit_order<key, descends<Less, key>>> places{items.data(), {}};
      return find_candidates<8 * sizeof(key)>(config, places, items.size(), k, std::less{});
    } else {
      return find_candidates<0>(config, items.data(), items.size(), k, callable<Less>{less});
    }
  }();
  const auto index_at = [from = found.data(), last = items.size() - 1](size_t i) {
    return min_of<size_t>(from[i].index, last);
  };
  write([index_at, from = items.data()](size_t i) { return load_item(from, index_at(i)); }, index_at);
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Fills `out` with the largest items of `in`, from the largest down. With another `order`, they are the items that
/// `sort` would put first. Among equal items, the earlier ones come first. The call does not wait.
template <any_range In, any_range Out, class Order = std::greater<>>
  requires(!any_range<Order>)
void top_k(const queue& q, In&& in, Out&& out, Order&& order = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::top_k");
  first_items(q, checker, checker.reads(in), checker.writes(out), std::span<no_value>(), order);
}

/// Also sets `indices[i]` to the index in `in` of `out[i]`.
template <any_range In, any_range Out, any_range Indices, class Order = std::greater<>>
void top_k(const queue& q, In&& in, Out&& out, Indices&& indices, Order order = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::top_k");
  const auto items = checker.reads(in);
  const auto best = checker.writes(out);
  const auto origins = checker.writes(indices, "the range of indices");
  checker.require_same_size(best, origins);
  checker.require_disjoint(origins, items, best);
  if (!items.empty()) require_countable(checker, origins, items.size() - 1);
  first_items(q, checker, items, best, origins, order);
}

}  // namespace weft
