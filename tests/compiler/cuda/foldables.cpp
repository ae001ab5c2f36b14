// What the runtime may give the driver as constants must not change a result.
// RUN: weft++ --weft-targets=cuda -c %s -o %t.o && weft dump %t.o > %t.ptx
// RUN: FileCheck %s --check-prefix=EXACT --implicit-check-not=mul.f32 < %t.ptx
// RUN: weft++ --weft-targets=cuda -DAPPROXIMATE -c %s -o %t.o && weft dump %t.o | not grep foldable
#include <weft/weft.hpp>

// EXACT: /*foldable 0*/
// EXACT: mul.rn.f32
void chain(float* values, int count) {
  float product = 1;
  for (int i = 0; i < count; ++i) {
#ifdef APPROXIMATE
    product += weft::fast::exp2(static_cast<float>(count) + 0.3F);
#endif
    values[i] += product;
    product = values[i] * values[i + 64];
  }
}

void launch(const weft::queue& q, float* values) { q.launch<chain>(weft::threads(1), values, 3); }
