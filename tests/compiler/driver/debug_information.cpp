// A function that a kernel calls keeps its variables' locations on the host.
// RUN: weft++ -O2 -g --weft-targets=cpu -S -emit-llvm %s -o - | FileCheck %s
#include <weft/weft.hpp>

// CHECK: define {{.*}}@_Z5twicef(
// CHECK-NEXT: #dbg_value(float %0
float twice(float x) {
  const float doubled = x * 2;
  return doubled;
}

void launch(const weft::queue& q, float* data) {
  q.for_each(1, [data](std::size_t) { *data = twice(*data); });
}
