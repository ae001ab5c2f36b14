// The standard's sorts. Weft's sort is stable and whole, so it serves for all of them.
#pragma once

#include <weft/stdpar/offload.hpp>

// NOLINTBEGIN(bugprone-std-namespace-modification,performance-unnecessary-value-param): the standard's own signatures
namespace weft::detail::stdpar {

template <class It> buffer<value_of<It>> copy_in(const queue& q, const cursor<It>& from, size_t count) {
  buffer<value_of<It>> items(q, count);
  algorithms::generate(q, items.span(), [from](size_t i) -> value_of<It> { return *from[i]; });
  return items;
}

template <class It, class Less, class OnHost>
WEFT_OFFLOADS void sort_whole(const char* name, const It& first, const It& last, Less& less, const OnHost& on_host) {
  const size_t count = stdpar::count_of(first, last);
  stdpar::run<plain<value_of<It>>>(
      {name, count, work::sorting},
      [count, at = stdpar::writing(first), f = stdpar::hold_operator<value_of<It>>(less)](const auto& q) {
        if constexpr (std::is_pointer_v<decltype(at.first)>) {
          weft::sort(q, std::span(at.first, count), f);
        } else {
          auto items = stdpar::copy_in(q, at, count);
          weft::sort(q, items, f);
          stdpar::copy_out(q, items, count, at);
        }
        return true;
      },
      [&] {
        on_host();
        return true;
      });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS void sort(policy /*unused*/, It first, It last, Less less = {}) {
  stdpar::sort_whole("sort", first, last, less, [&] { std::sort(first, last, std::ref(less)); });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS void stable_sort(policy /*unused*/, It first, It last, Less less = {}) {
  stdpar::sort_whole("stable_sort", first, last, less, [&] { std::stable_sort(first, last, std::ref(less)); });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS void partial_sort(policy /*unused*/, It first, It middle, It last, Less less = {}) {
  if (first == middle) return;
  stdpar::sort_whole("partial_sort", first, last, less,
                     [&] { std::partial_sort(first, middle, last, std::ref(less)); });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS void nth_element(policy /*unused*/, It first, It nth, It last, Less less = {}) {
  if (nth == last) return;
  stdpar::sort_whole("nth_element", first, last, less, [&] { std::nth_element(first, nth, last, std::ref(less)); });
}

template <class In, class Out, class Less = std::less<>>
WEFT_OFFLOADS Out partial_sort_copy(policy /*unused*/, In first, In last, Out out, Out end, Less less = {}) {
  const size_t count = stdpar::count_of(first, last), kept = std::min(count, stdpar::count_of(out, end));
  return stdpar::run<plain<value_of<In>> && std::is_same_v<value_of<In>, value_of<Out>>>({"partial_sort_copy", kept == 0 ? 0 : count, work::sorting},
      [=, &out, in = stdpar::reading(first), to = stdpar::writing(out), f = stdpar::hold_operator<value_of<In>>(less)](const auto& q) {
        auto items = stdpar::copy_in(q, in, count);
        weft::sort(q, items, f);
        stdpar::copy_out(q, items, kept, to);
        return stdpar::advanced(out, kept);
      },
      [&] { return std::partial_sort_copy(first, last, out, end, std::ref(less)); });
}

}  // namespace weft::detail::stdpar

namespace std {
using weft::detail::stdpar::sort, weft::detail::stdpar::stable_sort, weft::detail::stdpar::partial_sort,
    weft::detail::stdpar::nth_element, weft::detail::stdpar::partial_sort_copy;
}
// NOLINTEND(bugprone-std-namespace-modification,performance-unnecessary-value-param)
