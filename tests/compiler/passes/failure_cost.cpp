// An operator that can fail makes no standard kernel's SPIR-V more than half as large again.
// RUN: rm -rf %t && for build in plain checked; do \
// RUN:   weft++ -O1 --weft-targets=vulkan -c %s -o %t.o -DBUILD=$build && \
// RUN:   weft dump %t.o --target=vulkan --output-dir=%t/$build || exit 1; done
// RUN: cd %t/plain && for kernel in *; do plain=$(wc -c < $kernel) checked=$(wc -c < ../checked/$kernel); \
// RUN:   echo $kernel $plain $checked; test $checked -gt $plain -a $((2 * checked)) -le $((3 * plain)) || exit 1; done
#include <weft/algorithms.hpp>

#include <cassert>
#include <climits>
#include <stdexcept>

enum { plain, checked };
#ifndef BUILD
#define BUILD checked
#endif

int scan_and_reduce(const weft::queue& q, std::span<int> data) {
  weft::inclusive_scan(q, data, data, [](int a, int b) {
    assert(BUILD == plain || (a >= 0 && b >= 0));
    return a < b ? a : b;
  });
  return weft::reduce(q, data, 0, [](int a, int b) {
    if (BUILD == checked && a > INT_MAX - b) throw std::overflow_error("the sum is too large");
    return a + b;
  });
}
