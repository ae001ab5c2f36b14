// Kernels with equal code share a function, which the dumped files must define once to make one library.
// RUN: rm -rf %t && weft++ --weft-targets=metal -c %s -o %t.o && weft dump %t.o --target=metal --output-dir=%t
// RUN: cat %t/*.metal | FileCheck %s
// CHECK: kernel void [[NAME:weft_[0-9a-f]+]](
// CHECK-NOT: kernel void
// CHECK: Its code is [[NAME]], in 1-
// CHECK-NOT: kernel void
#include <weft/weft.hpp>

template <class T> void clear(T* values) { values[weft::global_id().x] = 0; }

void launch(const weft::queue& q, int* with_sign, unsigned* without) {
  q.launch<clear<int>>(weft::threads(64), with_sign);
  q.launch<clear<unsigned>>(weft::threads(64), without);
}
