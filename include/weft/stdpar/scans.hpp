// The standard's scans.
#pragma once

#include <weft/stdpar/loops.hpp>

// NOLINTBEGIN(bugprone-std-namespace-modification,performance-unnecessary-value-param): the standard's own signatures
namespace weft::detail::stdpar {

struct no_init {};

template <bool IsInclusive, class T, class Init, class Op>
void scan_into(const queue& q, std::span<const T> in, std::span<T> out, const Init& init, const Op& op) {
  if constexpr (std::is_same_v<Init, no_init>) {
    weft::inclusive_scan(q, in, out, op);
  } else if constexpr (IsInclusive) {
    weft::inclusive_scan(q, in, out, op, init);
  } else {
    weft::exclusive_scan(q, in, out, init, op);
  }
}

/// Scans each `function(*in)` as a `T`.
template <bool IsInclusive, class T, class In, class Out, class Op, class Function, class Init, class OnHost>
WEFT_OFFLOADS Out scan(const char* name, const In& first, const In& last, const Out& out, Op& op, Function& function,
                       const Init& init, const OnHost& on_host) {
  const size_t count = stdpar::count_of(first, last);
  const auto make = [in = stdpar::reading(first), f = stdpar::hold(function)](auto i) -> T { return f(*in[i]); };
  using item = std::remove_cvref_t<decltype(function(*first))>;
  // A sum of whole numbers that is given fractions rounds at each step, which no other order would.
  constexpr bool converts =
      std::is_convertible_v<item, T> && !(std::is_integral_v<T> && std::is_floating_point_v<item>);
  using cheap = std::conditional_t<converts, decltype(make), stays_on_host>;
  return stdpar::run<plain<T> && converts>({name, count, stdpar::work_of<cheap>()},
      [=, &out, in = stdpar::reading(first), to = stdpar::writing(out), start = stdpar::constant(init), combine = stdpar::hold_operator<T>(op)](const auto& q) {
        if constexpr (std::is_same_v<Function, std::identity> && points_to<decltype(to.first), T> && std::is_convertible_v<decltype(in.first), const T*>) {
          stdpar::scan_into<IsInclusive, T>(q, {in.first, count}, {to.first, count}, start(), combine);
        } else {
          // The function runs once for each element, before any of the output changes.
          buffer<T> items(q, count);
          algorithms::generate(q, items.span(), make);
          stdpar::write_through<T>(q, count, to, true, [&](std::span<T> totals) {
            stdpar::scan_into<IsInclusive, T>(q, items.span(), totals, start(), combine);
            return count;
          });
        }
        return stdpar::advanced(out, count);
      }, on_host);
}

template <class In, class Out, class Op = std::plus<>>
WEFT_OFFLOADS Out inclusive_scan(policy /*unused*/, In first, In last, Out out, Op op = {}) {
  std::identity same;
  return stdpar::scan<true, value_of<In>>("inclusive_scan", first, last, out, op, same, no_init(),
                                          [&] { return std::partial_sum(first, last, out, std::ref(op)); });
}

template <class In, class Out, class Op, class T>
WEFT_OFFLOADS Out inclusive_scan(policy /*unused*/, In first, In last, Out out, Op op, T init) {
  std::identity same;
  return stdpar::scan<true, T>("inclusive_scan", first, last, out, op, same, init,
                               [&] { return std::inclusive_scan(first, last, out, std::ref(op), init); });
}

template <class In, class Out, class Op, class Function>
WEFT_OFFLOADS Out transform_inclusive_scan(policy /*unused*/, In first, In last, Out out, Op op, Function function) {
  return stdpar::scan<true, std::remove_cvref_t<decltype(function(*first))>>(
      "transform_inclusive_scan", first, last, out, op, function, no_init(),
      [&] { return std::transform_inclusive_scan(first, last, out, std::ref(op), std::ref(function)); });
}

template <class In, class Out, class Op, class Function, class T>
WEFT_OFFLOADS Out transform_inclusive_scan(policy /*unused*/, In first, In last, Out out, Op op, Function function,
                                           T init) {
  return stdpar::scan<true, T>("transform_inclusive_scan", first, last, out, op, function, init, [&] {
    return std::transform_inclusive_scan(first, last, out, std::ref(op), std::ref(function), init);
  });
}

template <class In, class Out, class T, class Op, class Function>
WEFT_OFFLOADS Out transform_exclusive_scan(policy /*unused*/, In first, In last, Out out, T init, Op op,
                                           Function function) {
  return stdpar::scan<false, T>("exclusive_scan", first, last, out, op, function, init, [&] {
    return std::transform_exclusive_scan(first, last, out, init, std::ref(op), std::ref(function));
  });
}

template <class In, class Out, class T, class Op = std::plus<>>
WEFT_OFFLOADS Out exclusive_scan(policy on, In first, In last, Out out, T init, Op op = {}) {
  return stdpar::transform_exclusive_scan(on, first, last, out, std::move(init), std::move(op), std::identity());
}

}  // namespace weft::detail::stdpar

namespace std {
using weft::detail::stdpar::inclusive_scan, weft::detail::stdpar::transform_inclusive_scan,
    weft::detail::stdpar::transform_exclusive_scan, weft::detail::stdpar::exclusive_scan;
}
// NOLINTEND(bugprone-std-namespace-modification,performance-unnecessary-value-param)
