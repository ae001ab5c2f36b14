// What the vectoriser makes of common shapes of code.
// RUN: weft++ -O2 -c %s -o %t.o --target=x86_64-linux-gnu --weft-targets=x86-64-v4 -Xclang -mllvm -Xclang -weft-print-cpu \
// RUN:   | FileCheck %s --implicit-check-not=@llvm.masked.gather --implicit-check-not=@llvm.masked.scatter
// REQUIRES: x86_64-linux
#include <weft/weft.hpp>

#include <cmath>

// CHECK-LABEL: ; for x86-64-v4
// CHECK: call <32 x float> @llvm.masked.load
// CHECK-NOT: @expf
// CHECK: call void @llvm.masked.store.v32f32
void consecutive(const weft::queue& q, float* out, const float* in) {
  q.for_each(100, [=](std::size_t i) { out[i] = std::exp(in[i]); });
}

// CHECK-LABEL: ; for x86-64-v4
// CHECK: load <32 x float>
// CHECK: shufflevector
// CHECK: store <32 x float>
void small_stride(const weft::queue& q, float* out, const float* in) {
  q.launch(weft::threads(64, 64), [=] {
    weft::fixed_group_size<64>();
    const std::size_t i = weft::global_id().x;
    out[i] = in[2 * i] * in[2 * i + 1];
  });
}

// A loop that all lanes leave together has no mask, and an index that they share gives whole vectors.
// CHECK-LABEL: ; for x86-64-v4
// CHECK: alloca [4096 x i8]
// CHECK-NOT: x i1>
// CHECK: store <16 x i32>
// CHECK-NOT: x i1>
// CHECK: {{^}}}
void uniform_loop(const weft::queue& q, unsigned* out, unsigned count) {
  q.launch(weft::threads(64, 64), [=] {
    weft::fixed_group_size<64>();
    unsigned own[64] = {};
    for (unsigned turn = 0; turn < count; ++turn) own[turn * turn % 64] += weft::local_id().x + turn;
    out[weft::global_id().x] = own[count % 64];
  });
}

// Barriers, shuffles and shared atomics need neither calls nor locks.
// CHECK-LABEL: ; for x86-64-v4
// CHECK-NOT: {{atomicrmw|call .*@weft}}
// CHECK: shufflevector <16 x i32>
// CHECK-NOT: {{atomicrmw|call .*@weft}}
// CHECK: {{^}}}
void cooperate(const weft::queue& q, unsigned* out) {
  q.launch(weft::threads(64, 64), [=] {
    weft::fixed_group_size<64>();
    auto& total = weft::shared<unsigned>();
    total = 0;
    weft::group::barrier();
    weft::atomic_add(total, weft::subgroup::shuffle(out[weft::global_id().x], weft::subgroup::lane() ^ 1));
    weft::group::barrier();
    out[weft::global_id().x] = total;
  });
}
