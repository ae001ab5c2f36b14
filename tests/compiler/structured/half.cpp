// RUN: rm -rf %t && weft++ --weft-targets=metal,opencl -c %s -o %t.o
// RUN: weft dump %t.o --target=opencl | FileCheck %s --check-prefixes=CHECK,OPENCL
// RUN: weft dump %t.o --target=metal | FileCheck %s
// RUN: weft dump %t.o --target=opencl --output-dir=%t | grep cl$ | xargs -d '\n' clang -x cl -cl-std=CL1.2 -target spir64 -Werror \
// RUN:   -DWEFT_FAST_FMA=1 -fsyntax-only
#include <weft/weft.hpp>

// A product and a sum may fuse, and a quotient goes through float.
// CHECK-LABEL: // kernel compute(
// CHECK-NEXT: +fp16
// OPENCL: #pragma OPENCL EXTENSION cl_khr_fp16 : enable
// CHECK: any_half*){{.*}} = {{weft_mad|fma}}(v{{[0-9]+}}, v{{[0-9]+}}, (half)1.5f);
// CHECK: any_half*){{.*}} = (half)((float)v{{[0-9]+}} / (float)v{{[0-9]+}});
// CHECK: any_half*){{.*}} = (half)(float)(int)v
// OPENCL: // kernel compute(
// OPENCL-NOT: {{half|fp16}}
void compute(_Float16* x, int n) {
  const _Float16 a = x[0], b = x[1], product = a * b;
  x[2] = product + 1.5F16;
  x[3] = a / b;
  x[4] = n;
  x[5] = a < 0x1p-24F16 ? -b : static_cast<_Float16>(__builtin_inff());
}

// There is no second variant for a kernel that only moves them.
// CHECK-LABEL: // kernel move(
// OPENCL-NOT: {{half|fp16|kernel move}}
void move(_Float16* x) { x[0] = x[1]; }

void launch(const weft::queue& q) {
  q.launch<compute>(weft::threads(1), nullptr, 1);
  q.launch<move>(weft::threads(1), nullptr);
}
