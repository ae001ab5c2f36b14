// A barrier at the top of a loop waits for the stores at its bottom, though nothing is pending on the way in.
// RUN: weft++ --weft-targets=gfx90a,gfx942,gfx1030,gfx1100,gfx1201 -c %s -o %t.o
// RUN: weft dump %t.o | FileCheck %s
#include <weft/weft.hpp>

// CHECK-LABEL: rocm gfx90a
// CHECK: s_barrier
// CHECK: <L{{[0-9]+}}>:
// CHECK-NEXT: s_waitcnt lgkmcnt(0)
// CHECK-NEXT: s_barrier

// CHECK-LABEL: rocm gfx942
// CHECK: s_barrier
// CHECK: <L{{[0-9]+}}>:
// CHECK-NEXT: s_waitcnt lgkmcnt(0)
// CHECK-NEXT: s_barrier

// CHECK-LABEL: rocm gfx1030
// CHECK: s_barrier
// CHECK: <L{{[0-9]+}}>:
// CHECK-NEXT: s_waitcnt vmcnt(0) lgkmcnt(0)
// CHECK-NEXT: s_waitcnt_vscnt null, 0x0
// CHECK-NEXT: s_barrier

// CHECK-LABEL: rocm gfx1100
// CHECK: s_barrier
// CHECK: <L{{[0-9]+}}>:
// CHECK-NEXT: s_waitcnt vmcnt(0) lgkmcnt(0)
// CHECK-NEXT: s_waitcnt_vscnt null, 0x0
// CHECK-NEXT: s_barrier

// CHECK-LABEL: rocm gfx1201
// CHECK: s_barrier_wait
// CHECK: <L{{[0-9]+}}>:
// CHECK-NEXT: s_wait_storecnt 0x0
// CHECK-NEXT: s_wait_loadcnt_dscnt 0x0
// CHECK-NEXT: s_barrier_signal
void exchange(unsigned* global, unsigned turns) {
  auto& tile = weft::shared<unsigned[1024]>();
  const unsigned mine = weft::local_id().x, other = mine ^ 64;
  tile[mine] = turns;
  weft::group::barrier();
#pragma nounroll
  do {
    weft::group::barrier();
    const unsigned near = tile[other], far = global[other];
    weft::group::barrier();
    global[mine] = near;
    tile[mine] = far;
  } while (--turns != 0);
}

void launch(const weft::queue& q, unsigned* global) { q.launch<exchange>(weft::threads(128), global, 3); }
