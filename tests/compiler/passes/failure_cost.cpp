// An operator that can fail makes a standard kernel's code at most half as large again.
// RUN: weft++ -O2 --weft-targets=cuda,vulkan,opencl -c %s -o %t.plain.o '-DCHECKED(x)='
// RUN: weft++ -O2 --weft-targets=cuda,vulkan,opencl -c %s -o %t.checked.o '-DCHECKED(x)=x'
// RUN: for target in cuda vulkan opencl; do \
// RUN:   for build in plain checked; do \
// RUN:     rm -rf %t.$build && weft dump %t.$build.o --target=$target --output-dir=%t.$build || exit 1; done; \
// RUN:   plain=$(cat %t.plain/* | wc -c) checked=$(cat %t.checked/* | wc -c); echo $target $plain $checked; \
// RUN:   test $checked -gt $plain -a $((2 * checked)) -le $((3 * plain)) || exit 1; done
#include <weft/algorithms.hpp>

#include <cassert>
#include <climits>
#include <stdexcept>

int scan_and_reduce(const weft::queue& q, std::span<int> data) {
  weft::inclusive_scan(q, data, data, [](int a, int b) {
    CHECKED(assert(a >= 0 && b >= 0));
    return a < b ? a : b;
  });
  return weft::reduce(q, data, 0, [](int a, int b) {
    CHECKED(if (a > INT_MAX - b) throw std::overflow_error("the sum is too large"));
    return a + b;
  });
}
