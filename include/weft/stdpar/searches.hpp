// The standard's searches, and the tests that are searches for a counterexample.
#pragma once

#include <weft/stdpar/copies.hpp>

// NOLINTBEGIN(bugprone-std-namespace-modification,performance-unnecessary-value-param): the standard's own signatures
namespace weft::detail::stdpar {

/// Returns `first` plus the lowest index below `count` that passes a test, and otherwise `none`.
template <class It, class Test, class OnHost>
WEFT_OFFLOADS It first_where(const char* name, const It& first, size_t count, const It& none, const Test& test,
                             const OnHost& on_host) {
  return stdpar::run(
      {name, count, stdpar::work_of<Test>()},
      [=, &first, &none](const auto& q) {
        const size_t index =
            weft::find_if(q, views::tabulate(count, [test](size_t i) -> bool { return test(i); }), std::identity());
        return index == count ? none : stdpar::advanced(first, index);
      },
      on_host);
}

template <class It, class Test> WEFT_OFFLOADS It find_if(policy /*unused*/, It first, It last, Test test) {
  return stdpar::first_where("find_if", first, stdpar::count_of(first, last), last, stdpar::test_of(first, test),
                             [&] { return std::find_if(first, last, std::ref(test)); });
}

template <class It, class Test> WEFT_OFFLOADS It find_if_not(policy on, It first, It last, Test test) {
  return stdpar::find_if(on, first, last, std::not_fn(stdpar::hold(test)));
}

template <class It, class T> WEFT_OFFLOADS It find(policy on, It first, It last, const T& value) {
  return stdpar::find_if(on, first, last, stdpar::equals(value));
}

template <class It, class Test> WEFT_OFFLOADS bool any_of(policy on, It first, It last, Test test) {
  return stdpar::find_if(on, first, last, std::move(test)) != last;
}

template <class It, class Test> WEFT_OFFLOADS bool none_of(policy on, It first, It last, Test test) {
  return !stdpar::any_of(on, first, last, std::move(test));
}

template <class It, class Test> WEFT_OFFLOADS bool all_of(policy on, It first, It last, Test test) {
  return stdpar::find_if_not(on, first, last, std::move(test)) == last;
}

template <class It, class Test> WEFT_OFFLOADS bool is_partitioned(policy on, It first, It last, Test test) {
  const It rest = stdpar::find_if_not(on, first, last, stdpar::hold(test));
  return rest == last || stdpar::none_of(on, stdpar::advanced(rest, 1), last, stdpar::hold(test));
}

template <class It, class Equal = std::equal_to<>>
WEFT_OFFLOADS It adjacent_find(policy /*unused*/, It first, It last, Equal equal = {}) {
  return stdpar::first_where(
      "adjacent_find", first, std::max<size_t>(stdpar::count_of(first, last), 1) - 1, last,
      [in = stdpar::reading(first), f = stdpar::hold(equal)](auto i) {
        return static_cast<bool>(f(*in[i], *in[i + 1]));
      },
      [&] { return std::adjacent_find(first, last, std::ref(equal)); });
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS It is_sorted_until(policy on, It first, It last, Less less = {}) {
  It found = stdpar::adjacent_find(on, first, last,
                                   [f = stdpar::hold(less)](const auto& a, const auto& b) { return f(b, a); });
  return found == last ? last : ++found;
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS bool is_sorted(policy on, It first, It last, Less less = {}) {
  return stdpar::is_sorted_until(on, first, last, std::move(less)) == last;
}

template <class It, class Less = std::less<>>
WEFT_OFFLOADS It is_heap_until(policy /*unused*/, It first, It last, Less less = {}) {
  return stdpar::first_where(
      "is_heap_until", first, stdpar::count_of(first, last), last,
      [in = stdpar::reading(first), f = stdpar::hold(less)](auto i) { return i != 0 && f(*in[(i - 1) / 2], *in[i]); },
      [&] { return std::is_heap_until(first, last, std::ref(less)); });
}

template <class It, class Less = std::less<>> WEFT_OFFLOADS bool is_heap(policy on, It first, It last, Less less = {}) {
  return stdpar::is_heap_until(on, first, last, std::move(less)) == last;
}

/// Keeps an overload with a second range's end apart from one with a comparison in that place.
template <class Function, class A, class B>
concept compares = std::is_invocable_v<Function&, std::iter_reference_t<A>, std::iter_reference_t<B>>;

template <class A, class B, class Equal = std::equal_to<>>
  requires compares<Equal, A, B>
WEFT_OFFLOADS std::pair<A, B> mismatch(policy /*unused*/, A first, A last, B second, Equal equal = {}) {
  const A found = stdpar::first_where(
      "mismatch", first, stdpar::count_of(first, last), last,
      [a = stdpar::reading(first), b = stdpar::reading(second), f = stdpar::hold(equal)](auto i) {
        return !f(*a[i], *b[i]);
      },
      [&] { return std::mismatch(first, last, second, std::ref(equal)).first; });
  return {found, stdpar::advanced(second, stdpar::count_of(first, found))};
}

template <class A, class B, class Equal = std::equal_to<>>
WEFT_OFFLOADS std::pair<A, B> mismatch(policy on, A first, A last, B second, B end, Equal equal = {}) {
  const size_t count = std::min(stdpar::count_of(first, last), stdpar::count_of(second, end));
  return stdpar::mismatch(on, first, stdpar::advanced(first, count), second, std::move(equal));
}

template <class A, class B, class Equal = std::equal_to<>>
  requires compares<Equal, A, B>
WEFT_OFFLOADS bool equal(policy on, A first, A last, B second, Equal same = {}) {
  return stdpar::mismatch(on, first, last, second, std::move(same)).first == last;
}

template <class A, class B, class Equal = std::equal_to<>>
WEFT_OFFLOADS bool equal(policy on, A first, A last, B second, B end, Equal same = {}) {
  return stdpar::count_of(first, last) == stdpar::count_of(second, end) &&
         stdpar::equal(on, first, last, second, std::move(same));
}

template <class A, class B, class Less = std::less<>>
WEFT_OFFLOADS bool lexicographical_compare(policy on, A first, A last, B second, B end, Less less = {}) {
  const auto [a, b] =
      stdpar::mismatch(on, first, last, second, end,
                       [f = stdpar::hold(less)](const auto& x, const auto& y) { return !f(x, y) && !f(y, x); });
  return b != end && (a == last || less(*a, *b));
}

template <class It, class Wanted, class Equal = std::equal_to<>>
WEFT_OFFLOADS It find_first_of(policy /*unused*/, It first, It last, Wanted wanted, Wanted end, Equal equal = {}) {
  return stdpar::first_where(
      "find_first_of", first, stdpar::count_of(first, last), last,
      [in = stdpar::reading(first), any = stdpar::reading(wanted), count = stdpar::count_of(wanted, end),
       f = stdpar::hold(equal)](auto i) {
        for (decltype(i) k = 0; k < count; ++k)
          if (f(*in[i], *any[k])) return true;
        return false;
      },
      [&] { return std::find_first_of(first, last, wanted, end, std::ref(equal)); });
}

/// Returns how many places a pattern of `length` elements has in a range.
template <class It> size_t places_for(size_t length, const It& first, const It& last) {
  return std::max(stdpar::count_of(first, last) + 1, length) - length;
}

template <class It, class Pattern, class Equal>
auto matches_at(const It& first, const Pattern& pattern, size_t length, Equal& equal) {
  return [in = stdpar::reading(first), wanted = stdpar::reading(pattern), length, f = stdpar::hold(equal)](auto i) {
    for (decltype(i) k = 0; k < length; ++k)
      if (!f(*in[i + k], *wanted[k])) return false;
    return true;
  };
}

template <class It, class Pattern, class Equal = std::equal_to<>>
WEFT_OFFLOADS It search(policy /*unused*/, It first, It last, Pattern pattern, Pattern end, Equal equal = {}) {
  const size_t length = stdpar::count_of(pattern, end);
  return stdpar::first_where("search", first, stdpar::places_for(length, first, last), last,
                             stdpar::matches_at(first, pattern, length, equal),
                             [&] { return std::search(first, last, pattern, end, std::ref(equal)); });
}

template <class It, class Pattern, class Equal = std::equal_to<>>
WEFT_OFFLOADS It find_end(policy on, It first, It last, Pattern pattern, Pattern end, Equal equal = {}) {
  if constexpr (std::random_access_iterator<It> && std::random_access_iterator<Pattern>) {
    using std::make_reverse_iterator;
    if (pattern == end) return last;
    const It after = stdpar::search(on, make_reverse_iterator(last), make_reverse_iterator(first),
                                    make_reverse_iterator(end), make_reverse_iterator(pattern), std::move(equal))
                         .base();
    return after == first ? last : after - (end - pattern);
  } else {
    return std::find_end(first, last, pattern, end, std::ref(equal));
  }
}

template <class It, class Size, class T, class Equal = std::equal_to<>>
WEFT_OFFLOADS It search_n(policy /*unused*/, It first, It last, Size size, const T& value, Equal equal = {}) {
  const size_t length = stdpar::count_of(size);
  // Only the start of a run looks further, so no element is read more than three times.
  return stdpar::first_where(
      "search_n", first, length == 0 ? 0 : stdpar::places_for(length, first, last), last,
      [in = stdpar::reading(first), length, get = stdpar::constant(value), f = stdpar::hold(equal)](auto i) {
        if (i != 0 && f(*in[i - 1], get())) return false;
        for (decltype(i) k = 0; k < length; ++k)
          if (!f(*in[i + k], get())) return false;
        return true;
      },
      [&] { return std::search_n(first, last, size, value, std::ref(equal)); });
}

}  // namespace weft::detail::stdpar

namespace std {
using weft::detail::stdpar::find_if, weft::detail::stdpar::find_if_not, weft::detail::stdpar::find,
    weft::detail::stdpar::any_of, weft::detail::stdpar::none_of, weft::detail::stdpar::all_of,
    weft::detail::stdpar::is_partitioned, weft::detail::stdpar::adjacent_find, weft::detail::stdpar::is_sorted_until,
    weft::detail::stdpar::is_sorted, weft::detail::stdpar::is_heap_until, weft::detail::stdpar::is_heap,
    weft::detail::stdpar::mismatch, weft::detail::stdpar::equal, weft::detail::stdpar::lexicographical_compare,
    weft::detail::stdpar::find_first_of, weft::detail::stdpar::search, weft::detail::stdpar::find_end,
    weft::detail::stdpar::search_n;
}
// NOLINTEND(bugprone-std-namespace-modification,performance-unnecessary-value-param)
