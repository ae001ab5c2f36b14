// A polynomial of long doubles is one call, whatever its degree.
// REQUIRES: x86_64-linux
// RUN: %portable_ir --weft-targets=cpu %s | FileCheck %s
#include <weft/weft.hpp>

// CHECK-LABEL: define {{.*}} @weft_kernel
// CHECK-NOT: multiply
// CHECK: call i128 @horner
// CHECK-NOT: multiply
// CHECK: ret void
void evaluate(long double* value) {
  const long double x = *value;
  *value = (((0.3L * x + 0.1L) * x - 7) * x + 2) * x + 9;
}

void launch(const weft::queue& q, long double* value) { q.launch<evaluate>(weft::threads(1), value); }
