// Union, intersection and differences of sorted ranges, in which a key may occur many times.
#pragma once

#include <weft/algorithms/select.hpp>
#include <weft/algorithms/set_tiles.hpp>

namespace weft::detail::algorithms {

struct set_operation {
  const char* name;
  set_rule rule;
};

inline constexpr set_operation in_either{"weft::set_union", {.only_a = true, .only_b = true, .partnered = true}};
inline constexpr set_operation in_both{"weft::set_intersection", {.only_a = false, .only_b = false, .partnered = true}};
inline constexpr set_operation in_first{"weft::set_difference", {.only_a = true, .only_b = false, .partnered = false}};
inline constexpr set_operation in_one{"weft::set_symmetric_difference",
                                      {.only_a = true, .only_b = true, .partnered = false}};

template <class First, class Second, class Out, class Count, class Less>
void submit_set_operation(const queue& q, const set_operation& operation, First& first, Second& second, Out& out,
                          Count& count, const Less& less, bool may_wait) {
  const argument_checker checker(q, operation.name);
  const auto a = checker.reads(first, "the first input");
  const auto b = checker.reads(second, "the second input");
  const auto kept = checker.writes(out);
  const auto number = checker.result<size_t>(count);
  checker.require_disjoint(kept, a, b);
  checker.require_disjoint(number, a, b, kept);
  using key = item_in<decltype(a)>;
  static_assert(std::is_same_v<key, item_in<decltype(b)>>,
                "weft: the two inputs of a set operation need the same type");
  const size_t most = operation.rule.most_kept(a.size(), b.size());
  if (most == 0) return q.fill(number, 0);
  const set_inputs<accessor_in<decltype(a)>, accessor_in<decltype(b)>, decltype(sort_order<key>(less))> in{
      a.data(), b.data(), {0, a.size(), 0, b.size()}, operation.rule, sort_order<key>(less)};
  const dispatch_config config(q);
  submit_if_output_fits(config, checker, most, kept.size(), number, may_wait, [&](size_t capacity) {
    dispatch_tier<sizeof(key)>(config, [&]<tier Tier>() {
      combine_sets_in<set_config(Tier, sizeof(key))>(
          config, in, set_output<accessor_in<decltype(kept)>>{kept.data(), capacity, number.data()});
    });
  });
}

template <class First, class Second, class Out, class Less>
size_t run_set_operation(const queue& q, const set_operation& operation, First& first, Second& second, Out& out,
                         const Less& less) {
  return wait_for<size_t>(
      q, [&](auto& count) { submit_set_operation(q, operation, first, second, out, count, less, true); });
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Copies the items that are in either sorted range to the start of `out`, as `std::set_union` does. Waits, and returns
/// their number. Throws if `out` is too short for them.
template <any_range First, any_range Second, any_range Out, class Less = std::less<>>
std::size_t set_union(const queue& q, First&& first, Second&& second, Out&& out, Less less = {}) {
  return detail::algorithms::run_set_operation(q, detail::algorithms::in_either, first, second, out, less);
}

/// Does what `set_union` does without waiting, and writes the number of items to `count`, a range of one element. `out`
/// must be as long as both inputs together.
template <any_range First, any_range Second, any_range Out, contiguous_storage Count, class Less = std::less<>>
void set_union_async(const queue& q, First&& first, Second&& second, Out&& out, Count&& count, Less less = {}) {
  detail::algorithms::submit_set_operation(q, detail::algorithms::in_either, first, second, out, count, less, false);
}

/// Copies the items of `first` that are also in `second` to the start of `out`, as `std::set_intersection` does. Waits,
/// and returns their number. Throws if `out` is too short for them.
template <any_range First, any_range Second, any_range Out, class Less = std::less<>>
std::size_t set_intersection(const queue& q, First&& first, Second&& second, Out&& out, Less less = {}) {
  return detail::algorithms::run_set_operation(q, detail::algorithms::in_both, first, second, out, less);
}

/// Does what `set_intersection` does without waiting, and writes the number of items to `count`, a range of one
/// element. `out` must be as long as the shorter input.
template <any_range First, any_range Second, any_range Out, contiguous_storage Count, class Less = std::less<>>
void set_intersection_async(const queue& q, First&& first, Second&& second, Out&& out, Count&& count, Less less = {}) {
  detail::algorithms::submit_set_operation(q, detail::algorithms::in_both, first, second, out, count, less, false);
}

/// Copies the items of `first` that are not in `second` to the start of `out`, as `std::set_difference` does. Waits,
/// and returns their number. Throws if `out` is too short for them.
template <any_range First, any_range Second, any_range Out, class Less = std::less<>>
std::size_t set_difference(const queue& q, First&& first, Second&& second, Out&& out, Less less = {}) {
  return detail::algorithms::run_set_operation(q, detail::algorithms::in_first, first, second, out, less);
}

/// Does what `set_difference` does without waiting, and writes the number of items to `count`, a range of one element.
/// `out` must be as long as `first`.
template <any_range First, any_range Second, any_range Out, contiguous_storage Count, class Less = std::less<>>
void set_difference_async(const queue& q, First&& first, Second&& second, Out&& out, Count&& count, Less less = {}) {
  detail::algorithms::submit_set_operation(q, detail::algorithms::in_first, first, second, out, count, less, false);
}

/// Copies the items that are in only one of two sorted ranges to the start of `out`, as `std::set_symmetric_difference`
/// does. Waits, and returns their number. Throws if `out` is too short for them.
template <any_range First, any_range Second, any_range Out, class Less = std::less<>>
std::size_t set_symmetric_difference(const queue& q, First&& first, Second&& second, Out&& out, Less less = {}) {
  return detail::algorithms::run_set_operation(q, detail::algorithms::in_one, first, second, out, less);
}

/// Does what `set_symmetric_difference` does without waiting, and writes the number of items to `count`, a range of one
/// element. `out` must be as long as both inputs together.
template <any_range First, any_range Second, any_range Out, contiguous_storage Count, class Less = std::less<>>
void set_symmetric_difference_async(const queue& q, First&& first, Second&& second, Out&& out, Count&& count,
                                    Less less = {}) {
  detail::algorithms::submit_set_operation(q, detail::algorithms::in_one, first, second, out, count, less, false);
}

}  // namespace weft
