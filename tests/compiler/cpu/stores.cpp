// Which stores may pass the cache by.
// RUN: weft++ -O2 -c %s -o %t.o --target=x86_64-linux-gnu --weft-targets=x86-64-v3 -Xclang -mllvm -Xclang -weft-print-cpu \
// RUN:   | FileCheck %s
// REQUIRES: x86_64-linux
#include <weft/weft.hpp>

#include <atomic>

// CHECK-LABEL: ; for x86-64-v3
// CHECK: store <16 x float> {{.*}} !nontemporal
void only_written(const weft::queue& q, float* out, const float* in) {
  q.for_each(100, [=](std::size_t i) { out[i] = 2 * in[i]; });
}

// Its lines are in the cache already.
// CHECK-LABEL: ; for x86-64-v3
// CHECK-NOT: !nontemporal
void updated(const weft::queue& q, float* data) {
  q.for_each(100, [=](std::size_t i) { data[i] *= 2; });
}

// Another group might see the flag before the data.
// CHECK-LABEL: ; for x86-64-v3
// CHECK-NOT: !nontemporal
void published(const weft::queue& q, float* out, unsigned* flags) {
  q.for_each(100, [=](std::size_t i) {
    out[i] = 1;
    std::atomic_ref(flags[i]).store(1, std::memory_order_release);
  });
}
