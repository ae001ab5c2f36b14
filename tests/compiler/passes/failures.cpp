// RUN: weft++ --weft-targets=sm_70 -c %s -o %t.o && weft dump %t.o --target=cuda | FileCheck %s
#include <weft/weft.hpp>

#include <array>
#include <cassert>

// A failure that is provably impossible costs nothing.
// CHECK-LABEL: kernel cannot_fail(int*)
// CHECK-NOT: param_1
// CHECK-NOT: volatile
void cannot_fail(int* out) {
  const std::array<int, 4> items{1, 2, 3, 4};
  *out = items.at(*out & 3);
  weft::group::barrier();
}

// Without a barrier there is nobody to tell.
// CHECK-LABEL: kernel alone(int*)
// CHECK-NOT: bar.sync
// CHECK: atom
// CHECK-NOT: bar.sync
void alone(int* out) { assert(*out > 0); }

// The barrier itself counts the votes.
// CHECK-LABEL: kernel together(int*)
// CHECK-NOT: bar.sync
// CHECK: bar.red.or.pred
// CHECK-NOT: bar.
void together(int* out) {
  assert(out[weft::local_id().x] > 0);
  weft::group::barrier();
  *out = 1;
}

// A collective in assembly would wait for a lane that had failed and not returned.
// CHECK-LABEL: kernel with_assembly(int*)
// CHECK: st.volatile.shared.b32 [[FLAG:.*]], 0;
// CHECK: bar.sync
// CHECK: bar.sync
// CHECK-NEXT: ld.volatile.shared.b32 {{.*}}, [[FLAG]];
void with_assembly(int* out) {
  assert(*out > 0);
  if (weft::on(weft::target::cuda)) weft::assembly<weft::target::cuda>("bar.warp.sync -1;", "memory");
  weft::group::barrier();
  *out = 1;
}

void launch(const weft::queue& q, int* out) {
  q.launch<cannot_fail>(weft::threads(1), out);
  q.launch<alone>(weft::threads(1), out);
  q.launch<together>(weft::threads(1), out);
  q.launch<with_assembly>(weft::threads(1), out);
}
