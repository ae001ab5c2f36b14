// Each chip multiplies tiles with its own instructions, and keeps them in registers.
// RUN: for chip in gfx90a gfx942 gfx1100 gfx1200; do \
// RUN:   weft++ --weft-targets=$chip -c %s -o %t.o && weft dump %t.o | FileCheck %s --check-prefixes=CHECK,$chip || exit 1; done
#include <weft/tiles.hpp>

using namespace weft;

template <class T> void square(view<const T, 2> in, view<sum_of<T>, 2> out) {
  left_tile<T, 16, 32> a;
  right_tile<T, 32, 16> b;
  sum_tile<sum_of<T>, 16, 16> c(0);
  a.load(in);
  b.load(in);
  multiply_add(c, a, b);
  c.store(out);
}

template <class T> void launch(const queue& q) {
  q.launch<square<T>>({1, 64}, view<const T, 2>(), view<sum_of<T>, 2>());
}

// CHECK: 0 shared bytes, 0 private bytes
// gfx90a-COUNT-2: v_mfma_f32_16x16x16f16
// gfx942-COUNT-2: v_mfma_f32_16x16x16_f16
// gfx1100-COUNT-2: v_wmma_f32_16x16x16_f16
// gfx1200-COUNT-2: v_wmma_f32_16x16x16_f16
template void launch<half>(const queue&);

// gfx90a-COUNT-2: v_mfma_f32_16x16x16bf16_1k
// gfx942-COUNT-2: v_mfma_f32_16x16x16_bf16
// gfx1100-COUNT-2: v_wmma_f32_16x16x16_bf16
// gfx1200-COUNT-2: v_wmma_f32_16x16x16_bf16
template void launch<bfloat16>(const queue&);

// gfx90a-COUNT-2: v_mfma_i32_16x16x16i8
// gfx942: v_mfma_i32_16x16x32_i8
// gfx1100-COUNT-2: v_wmma_i32_16x16x16_iu8 {{.*}} neg_lo:[1,1,0]
// gfx1200-COUNT-2: v_wmma_i32_16x16x16_iu8 {{.*}} neg_lo:[1,1,0]
template void launch<std::int8_t>(const queue&);

// gfx90a-COUNT-8: v_mfma_f32_16x16x4f32
// gfx942-COUNT-8: v_mfma_f32_16x16x4_f32
// gfx1100-NOT: v_wmma
// gfx1200-NOT: v_wmma
template void launch<tf32>(const queue&);
