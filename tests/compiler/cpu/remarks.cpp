// -Rpass-missed=weft names each line that stays slow, once, and nothing is said without it.
// RUN: weft++ -O2 -c %s -o %t.o --weft-targets=cpu -Rpass-missed=weft -fno-caret-diagnostics 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: weft++ -O2 -c %s -o %t.o --weft-targets=cpu 2>&1 | count 0
#include <weft/weft.hpp>

#include <atomic>

void launch(const weft::queue& q, unsigned* out, const unsigned* in, std::uint64_t* wide) {
  q.for_each(100, [=](std::size_t i) {
    const unsigned place = in[i];
    // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}} remark: on cpu, this load is a gather
    const unsigned value = in[place];
    // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}} remark: on cpu, this store is a scatter
    out[value] = place;
    // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}} remark: on cpu, this atomic operation runs for one thread at a time
    weft::atomic_add(out[place], 1U);
    weft::atomic_add(out[0], value);
    // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}} remark: on cpu, a 64-bit division runs for one thread at a time
    wide[i] /= value;
  });
  q.for_each(100, [=](std::size_t i) {
    // CHECK: remarks.cpp:[[@LINE+1]]:{{.*}} remark: on cpu, the kernel is not vectorised, since this loop may wait
    while (std::atomic_ref(out[0]).load() != i) {
    }
    std::atomic_ref(out[0]).store(i + 1);
  });
}
