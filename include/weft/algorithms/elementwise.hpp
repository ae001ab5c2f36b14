// Algorithms whose items do not depend on each other: transform, iota, differences, gather, scatter and
// random fills.
#pragma once

#include <weft/algorithms/items.hpp>
#include <weft/algorithms/ranges.hpp>

#include <stdexcept>

namespace weft::detail::algorithms {

/// A processor overlaps loads by itself, and its prefetcher does best with one stream.
template <uint32_t Rows> constexpr uint32_t rows_on(bool is_processor) { return is_processor ? 1 : Rows; }

/// Sets `out[i]` to `make(i)`. A thread computes several values before it stores any, so that their loads overlap even
/// though the ranges may alias. If index 0 is special, `make.after_first` gives the other values without a branch.
template <uint32_t Rows, class Out, class Make> void tabulate_rows(Out out, Make make) {
  using T = item_in<Out>;
  constexpr bool first_is_special = requires { make.after_first(1); };
  const uint32_t width = group_size().x, rows = rows_on<Rows>(on(target::cpu));
  const size_t tile = size_t{group_id().x} * width * rows, first = tile + local_id().x;
  if (tile + width * rows > out.size() || (first_is_special && tile == 0)) {
    const size_t last = first_is_special ? min_of(tile + width * rows, out.size()) : out.size();
    for (size_t i = first; i < last; i += width) store_item(out.data(), i, static_cast<T>(make(i)));
    return;
  }
  raw_array<T, Rows> values;
#pragma unroll
  for (uint32_t r = 0; r < rows; ++r) {
    if constexpr (first_is_special) {
      values.set(r, static_cast<T>(make.after_first(first + r * width)));
    } else {
      values.set(r, static_cast<T>(make(first + r * width)));
    }
  }
#pragma unroll
  for (uint32_t r = 0; r < rows; ++r) store_item(out.data(), first + r * width, values[r]);
}

template <class Out, class Make> void generate(const queue& q, const Out& out, const Make& make) {
  constexpr uint32_t rows = items_that_fit(16, sizeof(item_in<Out>), 8);
  const size_t width = min_of(max_group_width(q.device().limits()), 256);
  q.launch<tabulate_rows<rows, std::remove_cvref_t<decltype(for_kernel(out))>, Make>>(
      {.groups = {divide_up(out.size(), width * rows_on<rows>(q.device().target() == target::cpu))},
       .group_size = {width}},
      for_kernel(out), make);
}

/// Copies a range to another of the same size. Either may be lazy.
template <class From, class To> void copy_items(const queue& q, const From& from, const To& to) {
  if constexpr (std::is_same_v<std::remove_const_t<std::remove_pointer_t<accessor_in<From>>>*, accessor_in<To>>) {
    q.copy_async(std::span(from.data(), from.size()), std::span(to.data(), to.size()));
  } else {
    generate(q, to, [items = from.data()](size_t i) { return load_item(items, i); });
  }
}

template <class Accessor, class T, class Op> struct differences {
  T operator()(size_t index) const { return index == 0 ? static_cast<T>(load_item(items, 0)) : after_first(index); }
  T after_first(size_t index) const { return static_cast<T>(op(load_item(items, index), load_item(items, index - 1))); }

  Accessor items;
  callable<Op> op;
};

template <class Index> size_t checked_index(Index index, size_t size, const char* message) {
  static_assert(std::is_integral_v<Index>, "weft: indices are integers");
  if (static_cast<size_t>(index) >= size) throw std::out_of_range(message);
  return static_cast<size_t>(index);
}

}  // namespace weft::detail::algorithms

namespace weft {

/// The type in which random numbers for elements of type `T` are generated: `float` for a `small_float`, and otherwise
/// `T`.
template <class T> using draw_type_of = std::conditional_t<any_small_float<T>, float, T>;

/// Sets `out[i]` to `function(in[i])`. `out` may be `in`. The call does not wait.
template <any_range In, any_range Out, class Function>
void transform(const queue& q, In&& in, Out&& out, Function function) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::transform");
  const auto items = checker.reads(in);
  const auto results = checker.writes(out);
  checker.in_place(results, items);
  generate(q, results, [from = items.data(), map = callable<Function>{function}](size_t i) { return map(from[i]); });
}

/// Sets `out[i]` to `function(first[i], second[i])`. `out` may be either input. The call does not wait.
template <any_range First, any_range Second, any_range Out, class Function>
void transform(const queue& q, First&& first, Second&& second, Out&& out, Function function) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::transform");
  const auto a = checker.reads(first, "the first input");
  const auto b = checker.reads(second, "the second input");
  const auto results = checker.writes(out);
  checker.in_place(results, a);
  checker.in_place(results, b);
  generate(q, results,
           [x = a.data(), y = b.data(), map = callable<Function>{function}](size_t i) { return map(x[i], y[i]); });
}

/// Sets `out[i]` to `first + i`. The call does not wait.
template <any_range Out, class T = value_type_of<Out>> void iota(const queue& q, Out&& out, T first = {}) {
  using namespace detail::algorithms;
  // The sum must not wrap around in a type that is narrower than the output.
  using sum = accumulator_of<T, value_type_of<Out>>;
  using term =
      std::conditional_t<std::is_integral_v<T>, widened<T, Out, std::plus<>>, std::conditional_t<number<T>, sum, T>>;
  generate(q, argument_checker(q, "weft::iota").writes(out),
           [values = counting<term>{static_cast<term>(first)}](size_t i) { return values[i]; });
}

/// Sets `out[0]` to `in[0]`, and each later `out[i]` to `op(in[i], in[i - 1])`. `out` may be `in`. The call does not
/// wait.
template <any_range In, any_range Out, class Op = std::minus<>>
void adjacent_difference(const queue& q, In&& in, Out&& out, Op op = {}) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::adjacent_difference");
  const auto items = checker.reads(in);
  const auto results = checker.writes(out);
  const differences<accessor_in<decltype(items)>, value_type_of<Out>, Op> make{items.data(), {op}};
  if (!checker.in_place(results, items)) return generate(q, results, make);
  buffer<value_type_of<Out>> staged(q, results.size());
  generate(q, staged.span(), make);
  copy_items(q, staged.span(), results);
}

/// Sets `out[i]` to `in[indices[i]]`. If an index is outside `in`, the next wait throws `errc::kernel_failed`.
template <any_range In, any_range Indices, any_range Out>
void gather(const queue& q, In&& in, Indices&& indices, Out&& out) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::gather");
  const auto items = checker.reads(in);
  const auto places = checker.reads(indices, "the range of indices");
  const auto results = checker.writes(out);
  checker.require_same_size(places, results);
  checker.require_disjoint(results, items, places);
  generate(q, results, [from = items.data(), size = items.size(), at = places.data()](size_t i) {
    return load_item(from, checked_index(at[i], size, "weft::gather: an index is outside the input"));
  });
}

/// Sets `out[indices[i]]` to `in[i]`. The indices must differ from each other. If one is outside `out`, the next wait
/// throws `errc::kernel_failed`.
template <any_range In, any_range Indices, any_range Out>
void scatter(const queue& q, In&& in, Indices&& indices, Out&& out) {
  using namespace detail::algorithms;
  const argument_checker checker(q, "weft::scatter");
  const auto items = checker.reads(in);
  const auto places = checker.reads(indices, "the range of indices");
  const auto results = checker.writes(out);
  checker.require_same_size(items, places);
  checker.require_disjoint(results, items, places);
  q.for_each(items.size(),
             [from = items.data(), at = places.data(), to = results.data(), size = results.size()](size_t i) {
               store_item(to, checked_index(at[i], size, "weft::scatter: an index is outside the output"),
                          static_cast<value_type_of<Out>>(from[i]));
             });
}

/// Fills `out` with random values. Items `4 * k` to `4 * k + 3` are the results of four calls of `draw(generator)`,
/// where the generator starts as `philox(seed, k)`.
template <any_range Out, class Draw> void fill_random(const queue& q, Out&& out, std::uint64_t seed, Draw draw) {
  using namespace detail::algorithms;
  using T = value_type_of<Out>;
  const auto results = argument_checker(q, "weft::fill_random").writes(out);
  const auto sink = sink_to(results.data()).template with_vector_width<4>();
  q.for_each(divide_up(results.size(), 4), [=, size = results.size(), from = callable<Draw>{draw}](size_t k) {
    philox generator(seed, k);
    raw_array<T, 4> values;
#pragma unroll
    for (uint32_t i = 0; i < 4; ++i) values.set(i, static_cast<T>(from.function(generator)));
    sink.template store<4>(values, 4 * k, size);
  });
}

/// Fills `out` with uniform random numbers. Integers range from `min` to `max` with both included, and
/// floating-point numbers from `min` up to but not including `max`.
template <any_range Out, class T = value_type_of<Out>>
void fill_uniform(const queue& q, Out&& out, std::uint64_t seed, std::type_identity_t<T> min,
                  std::type_identity_t<T> max) {
  const detail::algorithms::argument_checker checker(q, "weft::fill_uniform");
  checker.writes(out);
  if constexpr (std::is_integral_v<T>) {
    if (min > max) checker.refuse("min is above max");
    weft::fill_random(q, out, seed, [=](philox& generator) { return generator.integer(min, max); });
  } else {
    WEFT_PRECISE_MATH
    const draw_type_of<T> from = min, to = max;
    if (!detail::is_finite(to - from) || from >= to) checker.refuse("the bounds must rise, by a finite amount");
    weft::fill_random(q, out, seed, [=](philox& generator) {
      const T value = generator.uniform(from, to);
      return value < max ? value : min;  // A small float may round up to the bound.
    });
  }
}

/// Fills `out` with normally distributed numbers that have this mean and standard deviation.
template <any_range Out, class T = draw_type_of<value_type_of<Out>>>
void fill_normal(const queue& q, Out&& out, std::uint64_t seed, std::type_identity_t<T> mean = 0,
                 std::type_identity_t<T> deviation = 1) {
  static_assert(std::is_floating_point_v<T>, "weft: normal draws are floating-point numbers");
  detail::algorithms::argument_checker(q, "weft::fill_normal").writes(out);
  weft::fill_random(q, out, seed, [=](philox& generator) { return generator.normal(mean, deviation); });
}

}  // namespace weft
