// Tiles and copies become the instructions of sm_80, and Hopper's own get a variant for that chip alone.
// RUN: weft++ -O2 --weft-targets=cuda -c %s -o %t.o && weft dump %t.o | FileCheck %s --implicit-check-not=.local
// RUN: not weft++ --weft-targets=cuda -DCHANGES_MAP -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CHANGED
#include <weft/hopper.hpp>
#include <weft/tiles.hpp>

#include <cassert>

using namespace weft;

// CHECK-LABEL: kernel tiles(
// CHECK: .target sm_80
// CHECK: cp.async.cg.shared.global
// CHECK: cp.async.wait_group 0
// CHECK: ldmatrix.sync.aligned.m8n8.x4.shared
// CHECK: ldmatrix.sync.aligned.m8n8.x4.trans.shared
// CHECK-COUNT-2: mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32
void tiles(const bfloat16* in, view<float, 2> out) {
  if (!on(target::cuda, 800)) return;
  bfloat16* const square = shared<vec<bfloat16, 256>>().elements;
  async_copy copies;
  copies.start(square + 8 * group::rank(), in + 8 * group::rank());
  copies.commit();
  copies.wait();
  group::barrier();
  left_tile<bfloat16, 16, 16> a;
  right_tile<bfloat16, 16, 16> b;
  sum_tile<float, 16, 16> c(0);
  a.load_rows(square, 16);
  b.load_rows(square, 16);
  multiply_add(c, a, b);
  c.store(out);
}

// CHECK-LABEL: kernel boxes(
// CHECK: .target sm_90a
// CHECK: .reqnctapercluster 2, 1, 1
// CHECK-DAG: cvta.param
// CHECK-DAG: setmaxnreg.dec
// CHECK-DAG: cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster
// CHECK-DAG: trap;
void boxes(hopper::tensor_map<const float, 2> map, hopper::tensor_map<const float, 2> other, int row) {
  fixed_group_size<128>();
  resident_groups<1>();
  hopper::cluster_size<2>();
  hopper::warpgroup::release_registers<40>();
  assert(row >= 0);
  shared<hopper::mbarrier>().wait(0);
#ifdef CHANGES_MAP
  if (row == 1) reinterpret_cast<int*>(&map)[group::rank()] = 0;
#endif
  // CHANGED: matrices.cpp:[[@LINE+1]]:{{.*}} a tensor_map must be read where the kernel's arguments have it
  (row == 0 ? other : map).multicast(shared<vec<float, 64>>().elements, {row, 0}, shared<hopper::mbarrier>(), 3);
}

void launch(const queue& q) {
  q.launch<tiles>({1, 32}, nullptr, view<float, 2>());
  q.launch<boxes>({2, 128}, hopper::tensor_map<const float, 2>(), hopper::tensor_map<const float, 2>(), 0);
}
