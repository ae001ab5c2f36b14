// Counting, searching and comparing ranges that need not be sorted.
#pragma once

#include <weft/algorithms/first_match.hpp>
#include <weft/algorithms/histogram.hpp>

namespace weft::detail::algorithms {

/// Whether a predicate's result is `wanted`.
template <class Predicate> struct gives {
  template <class T> uint32_t operator()(const T& item) const { return static_cast<bool>(predicate(item)) == wanted; }

  callable<Predicate> predicate;
  bool wanted = true;
};

template <class Value> struct equals {
  template <class T> bool operator()(const T& item) const { return std::equal_to{}(item, value); }

  Value value;
};

template <class Equal> struct differs {
  template <class Pair> uint32_t operator()(const Pair& both) const {
    return equal(std::get<0>(both), std::get<1>(both)) ? 0 : 1;
  }

  callable<Equal> equal;
};

/// Returns the source of `test(item)`. Small items load as vectors, and of larger ones only what the test reads.
template <class Items, class Test> auto tested(const Items& items, const Test& test) {
  if constexpr (sizeof(item_in<Items>) <= 16) {
    return mapped(items, apply<uint32_t, Test>{{test}});
  } else {
    return converted<uint32_t>(projected(items, test));
  }
}

/// Adds each group's sum to `total`. Integers add up alike in any order, so this needs no second launch.
template <tile_config S, class Source> void add_matches(Source in, size_t subtile_items, bin_counts total) {
  declare_kernel<S>();
  const combiner<uint32_t, std::plus<>> add{};
  const size_t first = (size_t{group_id().x} * team<S>::count() + team<S>::id()) * subtile_items;
  const optional_total<uint32_t> mine = fold_range<S>(in, first, min_of(first + subtile_items, in.size), add);
  const optional_total<uint32_t> earlier = team<S>::earlier_teams(mine, add);
  if (team<S>::is_last() && team<S>::lane() == 0) total.add(0, *earlier + *mine);
}

template <class Source> void count_matches(const dispatch_config& config, const Source& in, std::span<size_t> total) {
  config.q.fill(total, 0);
  if (in.size == 0) return;
  dispatch_tier<sizeof(typename Source::item)>(config, [&]<tier Tier>() {
    constexpr tile_config S = reduce_config_for<Source, count_adder>(Tier);
    // A group's sum has 32 bits.
    const auto [groups, subtile_items] =
        shares_of<S>(config, in.size, std::max(groups_for<Tier>(in), divide_up(in.size, size_t{1} << 31)));
    config.q.launch<add_matches<S, Source>>(
        grid_of<S>(groups), in.template with_vector_width<S.vector_width>(), subtile_items,
        bin_counts{reinterpret_cast<uint32_t*>(total.data()), 1, sizeof(size_t) == 8});
  });
}

template <class Answer, class In, class Result, class Predicate, class Projection>
void find_first(const queue& q, const char* name, In& in, Result& result, const gives<Predicate>& test,
                const Projection& projection, bool if_found = true) {
  const argument_checker checker(q, name);
  const auto items = projected(checker.reads(in), projection);
  const auto answer = checker.result<Answer>(result);
  checker.require_disjoint(answer, items);
  search(dispatch_config(q), tested(items, test), answer.data(), if_found);
}

template <class Answer, class First, class Second, class Result, class Equal>
void find_difference(const queue& q, const char* name, First& first, Second& second, Result& result,
                     const Equal& equal) {
  constexpr bool wants_index = std::is_same_v<Answer, size_t>;
  const argument_checker checker(q, name);
  const auto a = checker.reads(first, "the first input");
  const auto b = checker.reads(second, "the second input");
  const auto answer = checker.result<Answer>(result);
  checker.require_disjoint(answer, a, b);
  if (!wants_index && a.size() != b.size()) return q.fill(answer, false);
  const lazy_operand<zipped<accessor_in<decltype(a)>, accessor_in<decltype(b)>>> pairs{
      zip_of(a.data(), b.data()), min_of(a.size(), b.size()), a.role};
  search(dispatch_config(q), tested(pairs, differs<Equal>{{equal}}), answer.data(), wants_index);
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Writes the number of items that satisfy `predicate` to `result`, a range of one element. The call does not wait.
template <any_range In, contiguous_storage Result, class Predicate, class Projection = std::identity>
void count_if_async(const queue& q, In&& in, Result&& result, Predicate predicate, Projection projection = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::count_if");
  const auto items = projected(checker.reads(in), projection);
  const auto total = checker.result<size_t>(result);
  checker.require_disjoint(total, items);
  count_matches(dispatch_config(q), tested(items, gives<Predicate>{{predicate}}), total);
}

/// Waits for and returns the number of items that satisfy `predicate`.
template <any_range In, class Predicate, class Projection = std::identity>
std::size_t count_if(const queue& q, In&& in, Predicate predicate, Projection projection = {}) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& result) { weft::count_if_async(q, in, result, predicate, projection); });
}

/// Writes the number of items that equal `value` to `result`, a range of one element. The call does not wait.
template <any_range In, contiguous_storage Result, class T, class Projection = std::identity>
void count_async(const queue& q, In&& in, Result&& result, const T& value, Projection projection = {}) {
  weft::count_if_async(q, in, result, detail::algorithms::equals<T>{value}, projection);
}

/// Waits for and returns the number of items that equal `value`.
template <any_range In, class T, class Projection = std::identity>
std::size_t count(const queue& q, In&& in, const T& value, Projection projection = {}) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& result) { weft::count_async(q, in, result, value, projection); });
}

/// Writes the index of the first item that satisfies `predicate`, or the size if none does, to `result`, a range of one
/// element. The call does not wait.
template <any_range In, contiguous_storage Result, class Predicate, class Projection = std::identity>
void find_if_async(const queue& q, In&& in, Result&& result, Predicate predicate, Projection projection = {}) {
  using namespace detail::algorithms;
  find_first<size_t>(q, "weft::find_if", in, result, gives<Predicate>{{predicate}}, projection);
}

/// Waits for and returns the index of the first item that satisfies `predicate`, or the size if none does.
template <any_range In, class Predicate, class Projection = std::identity>
std::size_t find_if(const queue& q, In&& in, Predicate predicate, Projection projection = {}) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& result) { weft::find_if_async(q, in, result, predicate, projection); });
}

/// Writes the index of the first item that equals `value`, or the size if none does, to `result`, a range of one
/// element. The call does not wait.
template <any_range In, contiguous_storage Result, class T, class Projection = std::identity>
void find_async(const queue& q, In&& in, Result&& result, const T& value, Projection projection = {}) {
  using namespace detail::algorithms;
  find_first<size_t>(q, "weft::find", in, result, gives<equals<T>>{{{value}}}, projection);
}

/// Waits for and returns the index of the first item that equals `value`, or the size if none does.
template <any_range In, class T, class Projection = std::identity>
std::size_t find(const queue& q, In&& in, const T& value, Projection projection = {}) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& result) { weft::find_async(q, in, result, value, projection); });
}

/// Writes whether any item satisfies `predicate` to `result`, a range of one element. The call does not wait.
template <any_range In, contiguous_storage Result, class Predicate, class Projection = std::identity>
void any_of_async(const queue& q, In&& in, Result&& result, Predicate predicate, Projection projection = {}) {
  using namespace detail::algorithms;
  find_first<bool>(q, "weft::any_of", in, result, gives<Predicate>{{predicate}}, projection);
}

/// Waits for and returns whether any item satisfies `predicate`.
template <any_range In, class Predicate, class Projection = std::identity>
bool any_of(const queue& q, In&& in, Predicate predicate, Projection projection = {}) {
  return detail::algorithms::wait_for<bool>(
      q, [&](auto& result) { weft::any_of_async(q, in, result, predicate, projection); });
}

/// Writes whether no item satisfies `predicate` to `result`, a range of one element. The call does not wait.
template <any_range In, contiguous_storage Result, class Predicate, class Projection = std::identity>
void none_of_async(const queue& q, In&& in, Result&& result, Predicate predicate, Projection projection = {}) {
  using namespace detail::algorithms;
  find_first<bool>(q, "weft::none_of", in, result, gives<Predicate>{{predicate}}, projection, /*if_found=*/false);
}

/// Waits for and returns whether no item satisfies `predicate`.
template <any_range In, class Predicate, class Projection = std::identity>
bool none_of(const queue& q, In&& in, Predicate predicate, Projection projection = {}) {
  return detail::algorithms::wait_for<bool>(
      q, [&](auto& result) { weft::none_of_async(q, in, result, predicate, projection); });
}

/// Writes whether every item satisfies `predicate` to `result`, a range of one element. The call does not wait.
template <any_range In, contiguous_storage Result, class Predicate, class Projection = std::identity>
void all_of_async(const queue& q, In&& in, Result&& result, Predicate predicate, Projection projection = {}) {
  using namespace detail::algorithms;
  find_first<bool>(q, "weft::all_of", in, result, gives<Predicate>{{predicate}, /*wanted=*/false}, projection,
                   /*if_found=*/false);
}

/// Waits for and returns whether every item satisfies `predicate`.
template <any_range In, class Predicate, class Projection = std::identity>
bool all_of(const queue& q, In&& in, Predicate predicate, Projection projection = {}) {
  return detail::algorithms::wait_for<bool>(
      q, [&](auto& result) { weft::all_of_async(q, in, result, predicate, projection); });
}

/// Writes the first index at which two ranges differ, or the shorter size if there is none, to `result`, a range of one
/// element. The call does not wait.
template <any_range First, any_range Second, contiguous_storage Result, class Equal = std::equal_to<>>
void mismatch_async(const queue& q, First&& first, Second&& second, Result&& result, Equal same = {}) {
  detail::algorithms::find_difference<std::size_t>(q, "weft::mismatch", first, second, result, same);
}

/// Waits for and returns the first index at which two ranges differ, or the shorter size if there is none.
template <any_range First, any_range Second, class Equal = std::equal_to<>>
std::size_t mismatch(const queue& q, First&& first, Second&& second, Equal same = {}) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& result) { weft::mismatch_async(q, first, second, result, same); });
}

/// Writes whether two ranges have the same size and equal items to `result`, a range of one element. The call does not
/// wait.
template <any_range First, any_range Second, contiguous_storage Result, class Equal = std::equal_to<>>
void equal_async(const queue& q, First&& first, Second&& second, Result&& result, Equal same = {}) {
  detail::algorithms::find_difference<bool>(q, "weft::equal", first, second, result, same);
}

/// Waits for and returns whether two ranges have the same size and equal items.
template <any_range First, any_range Second, class Equal = std::equal_to<>>
bool equal(const queue& q, First&& first, Second&& second, Equal same = {}) {
  return detail::algorithms::wait_for<bool>(q,
                                            [&](auto& result) { weft::equal_async(q, first, second, result, same); });
}

}  // namespace weft
