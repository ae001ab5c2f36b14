// RUN: %portable_ir %s | FileCheck %s
#include <weft/weft.hpp>

#include <array>
#include <cassert>

// A failure that is provably impossible costs nothing.
// CHECK-LABEL: ; kernel cannot_fail(int*)
// CHECK-NOT: weft.context
// CHECK-NOT: volatile
void cannot_fail(int* out) {
  const std::array<int, 4> items{1, 2, 3, 4};
  *out = items.at(*out & 3);
  weft::group::barrier();
}

// Without a barrier there is nobody to tell.
// CHECK-LABEL: ; kernel alone(int*)
// CHECK-NOT: weft.barrier
// CHECK: weft.context
// CHECK-NOT: weft.barrier
void alone(int* out) { assert(*out > 0); }

// CHECK-LABEL: ; kernel together(int*)
// CHECK: store volatile i32 0, ptr [[FLAG:.*]], align
// CHECK-NEXT: call void @weft.barrier()
// CHECK: call void @weft.barrier()
// CHECK-NEXT: load volatile i32, ptr [[FLAG]]
void together(int* out) {
  assert(*out > 0);
  weft::group::barrier();
  *out = 1;
}

void launch(const weft::queue& q, int* out) {
  q.launch<cannot_fail>(weft::threads(1), out);
  q.launch<alone>(weft::threads(1), out);
  q.launch<together>(weft::threads(1), out);
}
