// Prefix sums.
#pragma once

#include <weft/algorithms/ranges.hpp>
#include <weft/algorithms/scan_tiles.hpp>

namespace weft {

/// `reproducible` gives floats the same bits on every run, and reads the input twice.
enum class scan_mode : std::uint8_t { fastest, reproducible };

namespace detail::algorithms {

template <class T, class In, class Out, class Op>
void scan_range(const plan& how, const char* name, In& in, Out& out, const scan_start<T>& start, const Op& op,
                scan_mode mode) {
  const call call(how, name);
  const auto items = call.reads(in);
  const auto results = call.writes(out);
  const scan_needs needs{call.in_place(results, items), mode == scan_mode::reproducible};
  scan(how, converted<T>(items), array_sink<value_of<Out>>{results.data()}, combiner<T, Op>{{op}}, start, needs);
}

}  // namespace detail::algorithms

/// `out[i]` becomes `in[0]` to `in[i]` combined. `out` may be `in`.
template <detail::contiguous In, detail::contiguous Out, class Op = std::plus<>>
void inclusive_scan(const detail::algorithms::plan& q, In&& in, Out&& out, Op op = {},
                    scan_mode mode = scan_mode::fastest) {
  using namespace detail::algorithms;
  scan_range<widened<detail::value_of<In>, Out, Op>>(q, "weft::inclusive_scan", in, out, {}, op, mode);
}

/// `out[i]` becomes `init` and the items before `in[i]` combined. `out` may be `in`.
template <detail::contiguous In, detail::contiguous Out, class Init = detail::value_of<In>, class Op = std::plus<>>
void exclusive_scan(const detail::algorithms::plan& q, In&& in, Out&& out, Init init = {}, Op op = {},
                    scan_mode mode = scan_mode::fastest) {
  using namespace detail::algorithms;
  using T = widened<accumulator_of<Init, detail::value_of<In>>, Out, Op>;
  scan_range<T>(q, "weft::exclusive_scan", in, out, {static_cast<T>(init), true}, op, mode);
}

}  // namespace weft
