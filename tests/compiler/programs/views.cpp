// The algorithms take the views of both standard libraries apart, and each algorithm takes views.
// REQUIRES: full
// RUN: weft++ -I%inputs --weft-targets=%one_cpu %s -o %t && WEFT_DEVICE=cpu %t
// RUN: weft++ -I%inputs --weft-targets=%one_cpu -std=c++23 -stdlib=libc++ %s -o %t && WEFT_DEVICE=cpu %t
#include "require.hpp"

#include <weft/algorithms.hpp>

#include <ranges>

using std::views::drop, std::views::iota, std::views::reverse, std::views::transform;

int main() {
  const weft::queue q;
  weft::buffer x(q, std::vector{1, 2, 3, 4, 5}), y(q, std::vector{5, 4, 3, 2, 1});
  const auto holds = [&](const weft::buffer<int>& items, const std::vector<int>& wanted) {
    return q.read(items) == wanted;
  };
  const std::span<int> items = x;
  const std::ranges::ref_view on_stack(items);
  REQUIRE(weft::reduce(q, on_stack | transform([by = 2](int item) { return by * item; }) | reverse | drop(1)) == 20);
#ifdef __cpp_lib_ranges_zip
  const auto product = [](auto both) { return std::get<0>(both) * std::get<1>(both); };
  REQUIRE(weft::reduce(q, std::views::zip(on_stack, y.span()) | transform(product)) == 35);
#endif
  weft::sort(q, weft::views::zip(y, x));
  REQUIRE(holds(x, {5, 4, 3, 2, 1}));

  weft::buffer<int> keys(q, 5), values(q, 5);
  const auto halves = iota(0, 5) | transform([](int i) { return i / 2; });
  REQUIRE(weft::reduce_by_key(q, halves, items | reverse, keys.span() | reverse, values) == 3);
  REQUIRE(q.read(keys)[2] == 2 && q.read(values)[1] == 7);
  REQUIRE(weft::unique(q, halves, keys) == 3);
  REQUIRE(weft::partition(q, iota(0, 5), keys.span() | reverse, [](int i) { return i % 2; }) == 2);
  REQUIRE(holds(keys, {4, 2, 0, 3, 1}));
  weft::gather(q, weft::views::zip(x, y), iota(0, 5) | reverse, weft::views::zip(keys, values));
  REQUIRE(holds(keys, {1, 2, 3, 4, 5}) && holds(values, {5, 4, 3, 2, 1}));
  weft::scatter(q, iota(0, 5), iota(0, 5) | reverse, keys.span() | reverse);
  weft::fill_uniform(q, keys | weft::views::stride(2), 1, 7, 7);
  REQUIRE(holds(keys, {7, 1, 7, 3, 7}));
}
