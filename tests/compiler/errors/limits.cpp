// Input past a limit is refused quickly, and names the limit.
// RUN: not weft++ -c %s -o %t.o 2>&1 | FileCheck %s
#include <weft/weft.hpp>

#include <array>

void large_arguments(const weft::queue& q, int* out, const std::array<int, 10'000>& table) {
  // CHECK: limits.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel's arguments take 40024 bytes, and the limit is 32000
  q.for_each(1, [out, table](std::size_t i) { *out = table[i]; });
}

// A function with a barrier is always inlined.
template <int Depth> void doubling(volatile int* out) {
  if constexpr (Depth == 0) {
    *out = 1;
    weft::group::barrier();
  } else {
    doubling<Depth - 1>(out);
    // CHECK: error: weft: the kernel is too large: {{.*}} limit of 250000 instructions
    doubling<Depth - 1>(out);
  }
}
void large_code(const weft::queue& q, int* out) { q.launch<doubling<40>>(weft::threads(1), out); }
