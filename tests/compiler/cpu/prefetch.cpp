// Which loads ask early for their memory. Without masks, each of these kernels has one copy of its loads.
// RUN: weft++ -O2 -c %s -o %t.o --target=x86_64-linux-gnu --weft-targets=x86-64 -Xclang -mllvm -Xclang -weft-print-cpu \
// RUN:   | FileCheck %s --implicit-check-not='call void @llvm.prefetch'
// REQUIRES: x86_64-linux
#include <weft/weft.hpp>

// A stencil prefetches only its load from the plane ahead. The other prefetch is for the store.
// CHECK-LABEL: ; for x86-64
// CHECK-COUNT-2: call void @llvm.prefetch
void stencil(const weft::queue& q, float* out, const float* in, std::size_t side) {
  q.launch(weft::threads(64, 64), [=] {
    weft::fixed_group_size<32, 2>();
    const auto [x, y, z] = weft::global_id();
    const std::size_t plane = side * side, i = (z * side + y) * side + x;
    out[i] = in[i - 1] + in[i + 1] + in[i - side] + in[i + side] + in[i - plane] + in[i + plane];
  });
}

// Arrays that only share a buffer are streams of their own.
// CHECK-LABEL: ; for x86-64
// CHECK-COUNT-4: call void @llvm.prefetch
void fields(const weft::queue& q, float* out, const float* in, std::size_t side, std::size_t count) {
  q.launch(weft::threads(64, 64), [=] {
    weft::fixed_group_size<32, 2>();
    const std::size_t i = weft::global_id().y * side + weft::global_id().x;
    out[i] = in[i] + in[i + count] + in[i + 2 * count];
  });
}
