// The object file depends neither on the number of the compiler's threads nor on what its cache holds.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: build() { weft++ --weft-targets=cpu,cuda,gfx942,gfx1100,metal,vulkan,opencl,check -c %s "$@"; }
// RUN: entries() { find cache/kernels -name 'llvmcache-*' | wc -l; }
// RUN: WEFT_COMPILE_THREADS=1 WEFT_CACHE_DIR= build -o serial.o
// RUN: export WEFT_COMPILE_THREADS=8 WEFT_CACHE_DIR="$PWD/cache"
// RUN: build -o cold.o && cmp serial.o cold.o && stored=$(entries) && test "$stored" -ge 14
// RUN: build -o warm.o && cmp serial.o warm.o && test "$(entries)" = "$stored"

// With every second entry gone, code from the cache is mixed with new code.
// RUN: find cache/kernels -name 'llvmcache-*' | sort | awk 'NR %% 2' | xargs rm
// RUN: build -o mixed.o && cmp serial.o mixed.o
#include <weft/weft.hpp>

#include <cassert>

void reverse(int* values) {
  auto& tile = weft::shared<int[64]>();
  const auto i = weft::local_id().x;
  tile[i] = values[i];
  weft::group::barrier();
  values[i] = tile[63 - i];
}

void count(const int* values, int* total) {
  assert(values[weft::global_id().x] >= 0);
  weft::atomic_add(*total, 1);
}

void launch(const weft::queue& q, int* integers) {
  q.launch<reverse>(weft::threads(64, 64), integers);
  q.launch<count>(weft::threads(64), integers, integers + 64);
}
