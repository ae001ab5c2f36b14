// Stable merges of two sorted ranges.
#pragma once

#include <weft/algorithms/merge_stage.hpp>
#include <weft/algorithms/ranges.hpp>
#include <weft/algorithms/sort_order.hpp>

#include <stdexcept>

namespace weft::detail::algorithms {

template <tile_config S, class A, class B, class To, class Less>
void merge_ranges(A a, B b, run_pair<size_t> whole, const size_t* splits, To to, Less less) {
  declare_kernel<S>();
  const size_t tile = group_id().x, first = tile * S.items();
  const size_t count = min_of(whole.size() - first, S.items());
  // On a processor, the searches cost less than a launch.
  const auto split_at = [&](size_t cut) {
    if constexpr (S.streams()) return whole.split(a.keys, b.keys, min_of(cut * S.items(), whole.size()), less);
    return cut == 0 ? 0 : cut == group_count().x ? whole.a_end : splits[cut - 1];
  };
  const tile_sources sources(whole, first, count, split_at(tile), split_at(tile + 1));
  if (!merge_tile<S>(a, b, sources, to + first, less))
    throw std::invalid_argument("weft::merge: an input is not sorted, or the comparison is no strict weak order");
}

template <tile_config S, uint32_t TileItems, class A, class B, class Less>
void split_ranges(A a, B b, run_pair<size_t> whole, Less less, std::span<size_t> splits) {
  declare_kernel<S>();
  const size_t tile = global_id().x;
  if (tile < splits.size()) splits[tile] = whole.split<TileItems>(a, b, (tile + 1) * TileItems, less);
}

template <tile_config S, class A, class B, class To, class Less>
void merge_in(const queue& q, const A& a, const B& b, const run_pair<size_t>& whole, const To& to, const Less& less) {
  constexpr tile_config searching = searching_config(S.tier);
  const size_t tiles = divide_up(whole.size(), S.items());
  buffer<size_t> splits(q, S.streams() ? 0 : tiles - 1);
  if constexpr (!S.streams())
    q.launch<split_ranges<searching, S.items(), decltype(a.keys), decltype(b.keys), Less>>(
        grid_of<searching>(divide_up(splits.size(), searching.threads)), a.keys, b.keys, whole, less, splits);
  q.launch<merge_ranges<S, A, B, To, Less>>(grid_of<S>(tiles), a, b, whole, splits, to, less);
}

template <class A, class B, class To, class Less>
void merge(const dispatch_config& config, const A& a, size_t a_size, const B& b, size_t b_size, const To& to,
           const Less& less) {
  using key = A::key;
  static_assert(std::is_same_v<key, typename B::key> && std::is_same_v<typename A::value, typename B::value>,
                "weft: the two inputs of a merge need the same type");
  if (a_size + b_size == 0) return;
  dispatch_tier<sizeof(key)>(config, [&]<tier Tier>() {
    merge_in<merge_config(Tier, merged_bytes<key, typename A::value>, 15)>(config.q, a, b, {0, a_size, 0, b_size}, to,
                                                                           sort_order<key>(less));
  });
}

template <class Out, class A, class B>
void require_room_to_merge(const argument_checker& checker, const Out& out, const A& a, const B& b) {
  if (out.size() != a.size() + b.size())
    checker.refuse("the size of " + (out.role + (" is " + decimal(out.size()))) + ", but the inputs have " +
                   decimal(a.size() + b.size()) + " items");
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Merges two sorted ranges into `out`, which is as long as both together. Equal items keep their order, with those of
/// `first` before those of `second`. The call does not wait.
template <any_range First, any_range Second, any_range Out, class Less = std::less<>>
void merge(const queue& q, First&& first, Second&& second, Out&& out, Less less = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::merge");
  const auto a = checker.reads(first, "the first input");
  const auto b = checker.reads(second, "the second input");
  const auto merged = checker.writes(out);
  require_room_to_merge(checker, merged, a, b);
  checker.require_disjoint(merged, a, b);
  detail::algorithms::merge(dispatch_config(q), keyed{a.data()}, a.size(), keyed{b.data()}, b.size(),
                            keyed{merged.data()}, less);
}

/// Merges two sorted ranges of keys as `merge` does, and moves each value with its key. The call does not wait.
template <any_range FirstKeys, any_range FirstValues, any_range SecondKeys, any_range SecondValues, any_range OutKeys,
          any_range OutValues, class Less = std::less<>>
void merge_by_key(const queue& q, FirstKeys&& first_keys, FirstValues&& first_values, SecondKeys&& second_keys,
                  SecondValues&& second_values, OutKeys&& out_keys, OutValues&& out_values, Less less = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::merge_by_key");
  const auto a = checker.reads(first_keys, "the first range of keys");
  const auto a_values = checker.reads(first_values, "the first range of values");
  const auto b = checker.reads(second_keys, "the second range of keys");
  const auto b_values = checker.reads(second_values, "the second range of values");
  const auto keys = checker.writes(out_keys, "the output for keys");
  const auto values = checker.writes(out_values, "the output for values");
  checker.require_same_size(a, a_values);
  checker.require_same_size(b, b_values);
  checker.require_same_size(keys, values);
  require_room_to_merge(checker, keys, a, b);
  checker.require_disjoint(keys, a, a_values, b, b_values, values);
  checker.require_disjoint(values, a, a_values, b, b_values);
  detail::algorithms::merge(dispatch_config(q), keyed{a.data(), a_values.data()}, a.size(),
                            keyed{b.data(), b_values.data()}, b.size(), keyed{keys.data(), values.data()}, less);
}

}  // namespace weft
