// Reductions. The order of operations depends only on the device and the range, so floats round alike on every run.
#pragma once

#include <weft/algorithms/ranges.hpp>
#include <weft/algorithms/team.hpp>

namespace weft::detail::algorithms {

constexpr tile_config reduce_config(tier kind, size_t item_bytes) {
  switch (kind) {
    case tier::large:
      if (item_bytes == 4 || item_bytes == 8)
        return {.tier = kind, .threads = 256, .vector_width = vector_width_for(item_bytes, 16), .rows = 8};
      [[fallthrough]];
    case tier::small:
      return {.tier = kind,
              .threads = 256,
              .vector_width = vector_width_for(item_bytes, 16),
              .rows = items_that_fit(64, item_bytes, 4)};
    case tier::processor: return {.tier = kind, .threads = processor_lanes, .rows = items_that_fit(16, item_bytes, 4)};
    default: return {.tier = kind};
  }
}

/// Returns the configuration for a source. Items that cannot load as vectors coalesce best with one to a lane, and each
/// that a thread holds is a copy of the view's function in the code.
template <class Source, class Op> constexpr tile_config reduce_config_for(tier kind) {
  tile_config config = reduce_config(kind, sizeof(typename Source::item));
  if (loads_vectors<typename Source::accessor>) return config;
  const uint32_t items = min_of(config.thread_items(), 8);
  config.vector_width = commutes<Op> ? 1 : min_of(config.vector_width, items);
  config.rows = items / config.vector_width;
  // Left to itself, ptxas saves registers by keeping few of the loads in flight.
  if (kind == tier::large && sizeof(typename Source::item) <= 8) config.resident_groups = 4;
  return config;
}

/// Returns roughly how many bytes a kernel reads for an item. One that comes from no known array counts as 16.
template <class Accessor> size_t bytes_per_item(Accessor items) {
  size_t bytes = has_arrays<Accessor> ? 0 : 16;
  visit_arrays(items, 1, [&]<class T>(T* /*array*/, ptrdiff_t /*step*/) { bytes += sizeof(T); });
  return std::max(bytes, sizeof(item_of<Accessor>));
}

/// The reduction kernel. Each team combines `subtile_items` items, and each group writes one total.
template <tile_config S, class Source, class Op, class T = Source::value>
void reduce_subtiles(Source in, size_t subtile_items, optional_total<T> init, Op op, T* totals) {
  declare_kernel<S>();
  const size_t first = (size_t{group_id().x} * team<S>::count() + team<S>::id()) * subtile_items;
  const optional_total<T> mine = fold_range<S>(in, first, min_of(first + subtile_items, in.size), op);
  const optional_total<T> earlier = team<S>::earlier_teams(mine, op);
  if (team<S>::is_last() && team<S>::lane() == 0)
    overwrite(totals[group_id().x], *init.combine(earlier.combine(mine, op), op));
}

/// How a launch divides its items among groups and their teams.
struct reduce_shares {
  size_t groups, subtile_items;
};

template <tile_config S> reduce_shares shares_of(const dispatch_config& config, size_t items, size_t max_groups) {
  const size_t tiles = divide_up(divide_up(items, max_groups), S.items());
  return {items == 0 ? 1 : divide_up(items, tiles * S.items()),
          tiles * S.thread_items() * min_of(S.threads, config.limits().subgroup_size)};
}

/// Several groups must combine their totals. That must be worth its cost, and the totals stay under 1% of the input.
template <tier Tier, class Source> size_t groups_for(const Source& in) {
  const size_t min_bytes =
      std::max<size_t>(Tier == tier::processor ? 64 << 10 : 16 << 10, 128 * sizeof(typename Source::value));
  const size_t bytes = in.size * bytes_per_item(in.data);
  return bytes <= 4 * min_bytes ? 1 : min_of(bytes / min_bytes, 4096);
}

template <tile_config S, class Source, class Op, class T = Source::value>
void reduce_in(const dispatch_config& config, const Source& in, size_t max_groups, const optional_total<T>& init,
               const Op& op, T* result) {
  const auto [groups, subtile_items] = shares_of<S>(config, in.size, max_groups);
  buffer<T> totals;
  if (groups > 1) totals = buffer<T>(config.q, groups);
  config.q.launch<reduce_subtiles<S, Source, Op>>(grid_of<S>(groups), in.template with_vector_width<S.vector_width>(),
                                                  subtile_items, groups > 1 ? optional_total<T>() : init, op,
                                                  groups > 1 ? totals.data() : result);
  if (groups > 1)
    reduce_in<reduce_config(S.tier, sizeof(T))>(config, converted<T>(std::as_const(totals).span()), 1, init, op,
                                                result);
}

/// A map that first applies a view's function.
template <class Function, class Map> struct after_function {
  template <class Item> auto operator()(const Item& item, size_t index) const { return map(function(item), index); }

  mutable Function function;
  Map map;
};

/// Moves views' functions into the map, so that a thread loads all its vectors before it calls them.
template <class Source> auto with_functions_in_map(const Source& in) {
  if constexpr (loads_vectors<typename Source::accessor> && passes_copies<typename Source::accessor>) {
    using map = after_function<decltype(in.data.function), decltype(in.map)>;
    return with_functions_in_map(
        source<decltype(in.data.base), map>{in.data.base, in.size, {in.data.function, in.map}});
  } else {
    return in;
  }
}

/// Reduces `in` into `*result`. Either `init` must have a value or `in` must have an item.
template <class Given, class Op, class T = Given::value>
void reduce(const dispatch_config& config, const Given& given, const optional_total<T>& init, const Op& op, T* result) {
  auto in = with_functions_in_map(given);
  using Source = decltype(in);
  dispatch_tier<std::max(sizeof(typename Source::item), sizeof(T))>(config, [&]<tier Tier>() {
    reduce_in<reduce_config_for<Source, Op>(Tier)>(config, in, groups_for<Tier>(in), init, op, result);
  });
}

/// The type of a total of `T`s that goes to the range `Result`.
template <class Result, class T>
using total_in = std::conditional_t<widens<T, value_type_of<Result>>(), value_type_of<Result>, T>;

template <class T> struct located {
  T item;
  size_t index;
};

struct locate {
  template <class T> located<T> operator()(const T& item, size_t index) const { return {item, index}; }
};

/// An operator that keeps the first of the smallest items or, if `Greatest`, of the largest.
template <class Less, bool Greatest> struct keep_extreme {
  template <class T> located<T> operator()(located<T> a, const located<T>& b) const {
    if (beats(b.item, a.item) || (b.index < a.index && !beats(a.item, b.item))) overwrite(a, b);
    return a;
  }

  template <class T> bool beats(const T& a, const T& b) const {
    if constexpr (any_float<T> && (ascends<Less, T> || descends<Less, T>)) {
      WEFT_PRECISE_MATH
      return !is_nan(a) && (is_nan(b) || (Greatest == ascends<Less, T> ? b < a : a < b));
    } else {
      return Greatest ? static_cast<bool>(less(b, a)) : static_cast<bool>(less(a, b));
    }
  }

  callable<Less> less;
};

/// Finding an extreme commutes, since a comparison may be given any two items and ties go to the lower index.
template <class Less, bool Greatest> inline constexpr bool commutes<keep_extreme<Less, Greatest>> = true;

template <class T> void store_index(const located<T>* found, size_t* result) { *result = found->index; }

template <bool Greatest, class In, class Result, class Less, class Projection>
void find_extreme(const dispatch_config& config, In& in, Result& result, const Less& less,
                  const Projection& projection) {
  const argument_checker checker(config.q, Greatest ? "weft::max_element" : "weft::min_element");
  const auto items = projected(checker.reads(in), projection);
  using key = item_in<decltype(items)>;
  const auto index = checker.result<size_t>(result);
  checker.require_disjoint(index, items);
  if (items.empty()) return config.q.fill(index, 0);
  buffer<located<key>> found(config.q, 1);
  algorithms::reduce(config, mapped(items, locate{}), {}, keep_extreme<Less, Greatest>{{less}}, found.data());
  config.q.launch<store_index<key>>(threads(1, 1), found, index.data());
}

}  // namespace weft::detail::algorithms

namespace weft {

/// Combines `init` and the items in order, and writes the total to `result`, a range of one element. `op` must be
/// associative. The call does not wait.
template <any_range In, contiguous_storage Result, class Init, class Op = std::plus<>>
void reduce_async(const queue& q, In&& in, Result&& result, Init init, Op op = {}) {
  using namespace detail::algorithms;
  using T = total_in<Result, accumulator_of<Init, value_type_of<In>>>;
  const argument_checker checker(q, "weft::reduce");
  const auto items = checker.reads(in);
  const auto total = checker.result<T>(result);
  checker.require_disjoint(total, items);
  detail::algorithms::reduce(dispatch_config(q), converted<T>(items), {static_cast<T>(init)}, combiner<T, Op>{{op}},
                             total.data());
}

/// Combines `init` and the items in order, waits, and returns the total. `op` must be associative.
template <any_range In, class Init = value_type_of<In>, class Op = std::plus<>>
auto reduce(const queue& q, In&& in, Init init = {}, Op op = {}) {
  using namespace detail::algorithms;
  return wait_for<accumulator_of<Init, value_type_of<In>>>(
      q, [&](auto& result) { weft::reduce_async(q, in, result, init, op); });
}

/// Combines `init` and each `function(in[i])` in order, and writes the total to `result`, a range of one element. The
/// call does not wait.
template <any_range In, contiguous_storage Result, class Init, class Op, class Function>
void transform_reduce_async(const queue& q, In&& in, Result&& result, Init init, Op op, Function function) {
  using namespace detail::algorithms;
  using T = total_in<Result, accumulator_of<Init, result_of<Function, In>>>;
  const argument_checker checker(q, "weft::transform_reduce");
  const auto items = checker.reads(in);
  const auto total = checker.result<T>(result);
  checker.require_disjoint(total, items);
  detail::algorithms::reduce(dispatch_config(q), mapped(items, apply<T, Function>{{function}}), {static_cast<T>(init)},
                             combiner<T, Op>{{op}}, total.data());
}

/// Combines `init` and each `function(first[i], second[i])` in order, and writes the total to `result`, a range of one
/// element. The call does not wait.
template <any_range First, any_range Second, contiguous_storage Result, class Init, class Op, class Function>
void transform_reduce_async(const queue& q, First&& first, Second&& second, Result&& result, Init init, Op op,
                            Function function) {
  using namespace detail::algorithms;
  using T = total_in<Result, accumulator_of<Init, result_of<Function, First, Second>>>;
  const argument_checker checker(q, "weft::transform_reduce");
  const auto a = checker.reads(first, "the first input");
  const auto b = checker.reads(second, "the second input");
  const auto total = checker.result<T>(result);
  checker.require_same_size(a, b);
  checker.require_disjoint(total, a, b);
  detail::algorithms::reduce(dispatch_config(q),
                             mapped(a, apply_with<T, accessor_in<decltype(b)>, Function>{b.data(), {function}}),
                             {static_cast<T>(init)}, combiner<T, Op>{{op}}, total.data());
}

/// Combines `init` and each `function(in[i])` in order, waits, and returns the total.
template <any_range In, class Init, class Op, class Function>
auto transform_reduce(const queue& q, In&& in, Init init, Op op, Function function) {
  using namespace detail::algorithms;
  return wait_for<accumulator_of<Init, result_of<Function, In>>>(
      q, [&](auto& result) { weft::transform_reduce_async(q, in, result, init, op, function); });
}

/// Combines `init` and each `function(first[i], second[i])` in order, waits, and returns the total.
template <any_range First, any_range Second, class Init, class Op, class Function>
auto transform_reduce(const queue& q, First&& first, Second&& second, Init init, Op op, Function function) {
  using namespace detail::algorithms;
  return wait_for<accumulator_of<Init, result_of<Function, First, Second>>>(
      q, [&](auto& result) { weft::transform_reduce_async(q, first, second, result, init, op, function); });
}

/// Waits for and returns `init` plus the inner product of two ranges.
template <any_range First, any_range Second, class Init>
auto transform_reduce(const queue& q, First&& first, Second&& second, Init init) {
  return weft::transform_reduce(q, first, second, init, std::plus{}, detail::algorithms::wide_product<Init>{});
}

/// Writes the index of the first smallest item to `result`, or 0 if there are no items. The call does not wait.
template <any_range In, contiguous_storage Result, class Less = std::less<>, class Projection = std::identity>
void min_element_async(const queue& q, In&& in, Result&& result, Less less = {}, Projection projection = {}) {
  detail::algorithms::find_extreme<false>(detail::algorithms::dispatch_config(q), in, result, less, projection);
}

/// Writes the index of the first largest item to `result`, or 0 if there are no items. The call does not wait.
template <any_range In, contiguous_storage Result, class Less = std::less<>, class Projection = std::identity>
void max_element_async(const queue& q, In&& in, Result&& result, Less less = {}, Projection projection = {}) {
  detail::algorithms::find_extreme<true>(detail::algorithms::dispatch_config(q), in, result, less, projection);
}

/// Waits for and returns the index of the first smallest item, or 0 if there are no items. With the default comparison,
/// any number is preferred to NaN.
template <any_range In, class Less = std::less<>, class Projection = std::identity>
std::size_t min_element(const queue& q, In&& in, Less less = {}, Projection projection = {}) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& at) { weft::min_element_async(q, in, at, less, projection); });
}

/// Waits for and returns the index of the first largest item, or 0 if there are no items. With the default comparison,
/// any number is preferred to NaN.
template <any_range In, class Less = std::less<>, class Projection = std::identity>
std::size_t max_element(const queue& q, In&& in, Less less = {}, Projection projection = {}) {
  return detail::algorithms::wait_for<std::size_t>(
      q, [&](auto& at) { weft::max_element_async(q, in, at, less, projection); });
}

}  // namespace weft
