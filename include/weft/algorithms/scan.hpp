// Prefix sums.
#pragma once

#include <weft/algorithms/ranges.hpp>
#include <weft/algorithms/scan_tiles.hpp>

namespace weft {

/// Whether a scan of floating-point numbers may round differently from run to run. `fastest` allows that.
/// `reproducible` gives the same bits on every run, and reads the input twice.
enum class scan_mode : std::uint8_t { fastest, reproducible };

namespace detail::algorithms {

template <class T, class In, class Out, class Op>
void scan_range(const dispatch_config& config, const char* name, In& in, Out& out, const scan_start<T>& start,
                const Op& op, scan_mode mode) {
  const argument_checker checker(config.q, name);
  const auto items = checker.reads(in);
  const auto results = checker.writes(out);
  const scan_needs needs{checker.in_place(results, items), mode == scan_mode::reproducible};
  scan(config, converted<T>(items), sink_to(results.data()), combiner<T, Op>{{op}}, start, needs);
}

}  // namespace detail::algorithms

/// Sets `out[i]` to the items from `in[0]` to `in[i]` combined in order. `out` may be `in`. The call does not wait.
template <any_range In, any_range Out, class Op = std::plus<>>
void inclusive_scan(const queue& q, In&& in, Out&& out, Op op = {}, scan_mode mode = scan_mode::fastest) {
  using namespace detail::algorithms;
  scan_range<widened<value_type_of<In>, Out, Op>>(dispatch_config(q), "weft::inclusive_scan", in, out, {}, op, mode);
}

/// Sets `out[i]` to `init` and the items from `in[0]` to `in[i]` combined in order. `out` may be `in`. The call does
/// not wait.
template <any_range In, any_range Out, class Op, class Init>
  requires(!std::is_same_v<Init, scan_mode>)
void inclusive_scan(const queue& q, In&& in, Out&& out, Op op, Init init, scan_mode mode = scan_mode::fastest) {
  using namespace detail::algorithms;
  using T = widened<accumulator_of<Init, value_type_of<In>>, Out, Op>;
  scan_range<T>(dispatch_config(q), "weft::inclusive_scan", in, out, {static_cast<T>(init), false}, op, mode);
}

/// Sets `out[i]` to `init` and the items before `in[i]` combined in order. `out` may be `in`. The call does not wait.
template <any_range In, any_range Out, class Init = value_type_of<In>, class Op = std::plus<>>
void exclusive_scan(const queue& q, In&& in, Out&& out, Init init = {}, Op op = {},
                    scan_mode mode = scan_mode::fastest) {
  using namespace detail::algorithms;
  using T = widened<accumulator_of<Init, value_type_of<In>>, Out, Op>;
  scan_range<T>(dispatch_config(q), "weft::exclusive_scan", in, out, {static_cast<T>(init), true}, op, mode);
}

}  // namespace weft
