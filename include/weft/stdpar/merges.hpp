// The standard's algorithms on two sorted ranges.
#pragma once

#include <weft/stdpar/offload.hpp>

// NOLINTBEGIN(bugprone-std-namespace-modification,performance-unnecessary-value-param): the standard's own signatures
namespace weft::detail::stdpar {

template <class A, class B>
concept mergeable = plain<value_of<A>> && std::is_same_v<value_of<A>, value_of<B>>;

struct merge_all {
  size_t operator()(const queue& q, const auto& a, const auto& b, const auto& out, const auto& less) const {
    weft::merge(q, a, b, out, less);
    return out.size();
  }
};

/// Calls `combine(q, a, b, out, less)`, which returns how many elements it has written. The output may be an input.
template <class A, class B, class Out, class Less, class Combine, class OnHost>
WEFT_OFFLOADS Out combine_sorted(const char* name, const A& first, const A& last, const B& second, const B& end,
                                 const Out& out, Less& less, Combine combine, const OnHost& on_host) {
  const size_t a_count = stdpar::count_of(first, last), b_count = stdpar::count_of(second, end);
  return stdpar::run<mergeable<A, B>>(
      {name, a_count + b_count},
      [=, &out, a = stdpar::reading(first), b = stdpar::reading(second), to = stdpar::writing(out),
       f = stdpar::hold_operator<value_of<A>>(less)](const auto& q) {
        const size_t count = a_count + b_count;
        // Only a merge is certain to have room for all the elements.
        const bool may_be_direct = std::is_same_v<Combine, merge_all> && stdpar::is_apart(to, count, a, a_count) &&
                                   stdpar::is_apart(to, count, b, b_count);
        return stdpar::advanced(out, stdpar::write_through<value_of<A>>(q, count, to, may_be_direct, [&](auto results) {
                                  return combine(q, stdpar::values(a, a_count), stdpar::values(b, b_count), results, f);
                                }));
      },
      on_host);
}

template <class A, class B, class Out, class Less = std::less<>>
WEFT_OFFLOADS Out merge(policy /*unused*/, A first, A last, B second, B end, Out out, Less less = {}) {
  return stdpar::combine_sorted("merge", first, last, second, end, out, less, merge_all(),
                                [&] { return std::merge(first, last, second, end, out, std::ref(less)); });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS void inplace_merge(policy /*unused*/, It first, It middle, It last, Less less = {}) {
  stdpar::combine_sorted("inplace_merge", first, middle, middle, last, first, less, merge_all(), [&] {
    std::inplace_merge(first, middle, last, std::ref(less));
    return last;
  });
}

template <class A, class B, class Out, class Less = std::less<>>
WEFT_OFFLOADS Out set_union(policy /*unused*/, A first, A last, B second, B end, Out out, Less less = {}) {
  return stdpar::combine_sorted(
      "set_union", first, last, second, end, out, less,
      [](const auto&... operands) { return weft::set_union(operands...); },
      [&] { return std::set_union(first, last, second, end, out, std::ref(less)); });
}

template <class A, class B, class Out, class Less = std::less<>>
WEFT_OFFLOADS Out set_intersection(policy /*unused*/, A first, A last, B second, B end, Out out, Less less = {}) {
  return stdpar::combine_sorted(
      "set_intersection", first, last, second, end, out, less,
      [](const auto&... operands) { return weft::set_intersection(operands...); },
      [&] { return std::set_intersection(first, last, second, end, out, std::ref(less)); });
}

template <class A, class B, class Out, class Less = std::less<>>
WEFT_OFFLOADS Out set_difference(policy /*unused*/, A first, A last, B second, B end, Out out, Less less = {}) {
  return stdpar::combine_sorted(
      "set_difference", first, last, second, end, out, less,
      [](const auto&... operands) { return weft::set_difference(operands...); },
      [&] { return std::set_difference(first, last, second, end, out, std::ref(less)); });
}

template <class A, class B, class Out, class Less = std::less<>>
WEFT_OFFLOADS Out set_symmetric_difference(policy /*unused*/, A first, A last, B second, B end, Out out,
                                           Less less = {}) {
  return stdpar::combine_sorted(
      "set_symmetric_difference", first, last, second, end, out, less,
      [](const auto&... operands) { return weft::set_symmetric_difference(operands...); },
      [&] { return std::set_symmetric_difference(first, last, second, end, out, std::ref(less)); });
}

template <class A, class B, class Less = std::less<>>
WEFT_OFFLOADS bool includes(policy /*unused*/, A first, A last, B second, B end, Less less = {}) {
  const size_t a_count = stdpar::count_of(first, last), b_count = stdpar::count_of(second, end);
  return stdpar::run<mergeable<A, B>>(
      {"includes", a_count + b_count},
      [=, a = stdpar::reading(first), b = stdpar::reading(second),
       f = stdpar::hold_operator<value_of<A>>(less)](const auto& q) {
        buffer<value_of<A>> missing(q, b_count);
        return weft::set_difference(q, stdpar::values(b, b_count), stdpar::values(a, a_count), missing, f) == 0;
      },
      [&] { return std::includes(first, last, second, end, std::ref(less)); });
}

}  // namespace weft::detail::stdpar

namespace std {
using weft::detail::stdpar::merge, weft::detail::stdpar::inplace_merge, weft::detail::stdpar::set_union,
    weft::detail::stdpar::set_intersection, weft::detail::stdpar::set_difference,
    weft::detail::stdpar::set_symmetric_difference, weft::detail::stdpar::includes;
}
// NOLINTEND(bugprone-std-namespace-modification,performance-unnecessary-value-param)
