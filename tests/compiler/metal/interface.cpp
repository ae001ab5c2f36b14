// RUN: weft++ --weft-targets=metal -c %s -o %t.o
// RUN: weft dump %t.o --target=metal | FileCheck %s --implicit-check-not=fast:: --implicit-check-not=double
// RUN: weft++ --weft-targets=metal -O2 -ffast-math -c %s -o %t.o
// RUN: weft dump %t.o --target=metal | FileCheck %s --check-prefix=FAST
#include <weft/weft.hpp>

#include <atomic>
#include <cassert>
#include <cmath>
#include <cstdio>

// Buffers come by kind, then the arguments, then only the built-ins in use.
// CHECK-LABEL: // kernel order(
// CHECK: kernel void weft_{{[0-9a-f]+}}(
// CHECK-NEXT: device uchar* buffer24 {{..}}buffer(0){{..}},
// CHECK-NEXT: const device uchar* own_buffer16 {{..}}buffer(1){{..}},
// CHECK-NEXT: constant uchar* __restrict buffer0 {{..}}buffer(2){{..}},
// CHECK-NEXT: const device uchar* __restrict buffer8 {{..}}buffer(3){{..}},
// CHECK-NEXT: constant Arguments& arguments_block {{..}}buffer(4){{..}},
// CHECK-NEXT: uint3 local_id {{..}}thread_position_in_threadgroup{{..}}) {
// CHECK: if (weft_same_range(arguments, 24, 16)) buffer16 = buffer24;
void order(weft::constant_pointer<int> factor, weft::constant_pointer<int> table, const int* in, int* out) {
  const auto i = weft::local_id().x;
  out[i] = in[i] * *factor + table[i];
}

// CHECK-LABEL: // kernel reports(
// CHECK: device uchar* __restrict failure {{..}}buffer(0)
// CHECK-NEXT: device uchar* __restrict output {{..}}buffer(1)
// CHECK-NEXT: constant Arguments& arguments_block {{..}}buffer(2)
// CHECK-NEXT: constant Context& context_block {{..}}buffer(3)
void reports(float x) {
  std::printf("%f\n", x);
  assert(x > 0);
}

// CHECK-LABEL: // kernel in_groups(
// CHECK: constant uint weft_subgroup_size {{..}}function_constant(0)
// CHECK: max_total_threads_per_threadgroup(96)
// CHECK: threadgroup uint4* dynamic_shared_vectors {{..}}threadgroup(0)
// CHECK: uint simd_lane {{..}}thread_index_in_simdgroup
// CHECK: threadgroup uint4 shared0_vectors[1];
// CHECK: weft_compare_exchange((threadgroup atomic_uint*)shared0
// CHECK: threadgroup_barrier(mem_flags::mem_device | mem_flags::mem_threadgroup)
// CHECK: atomic_fetch_add_explicit((device atomic_float*)
void in_groups(float* total) {
  weft::fixed_group_size<32, 3>();
  float& sum = weft::shared<float>();
  weft::atomic_add(sum, weft::subgroup::shuffle(weft::dynamic_shared<float>()[weft::local_id().x], 1));
  weft::group::barrier();
  weft::atomic_add(*total, sum);
}

// CHECK-LABEL: // kernel indirect(
// CHECK-NEXT: +stored_pointers
// CHECK: kernel void
// CHECK-NEXT: constant Range* ranges {{..}}buffer(0)
// CHECK: *(device any_uint*)weft_locate(ranges,
void indirect(int** rows) { rows[0][0] = 1; }

// CHECK-LABEL: // kernel publish(
// CHECK-NEXT: metal3.2
// CHECK: *(coherent(device) device any_uint*)
// CHECK-NEXT: atomic_thread_fence(
// CHECK: atomic_store_explicit((device atomic_uint*)
// CHECK: no code: it has a fence
void publish(int* data) {
  data[0] = 1;
  std::atomic_ref(data[1]).store(1, std::memory_order::release);
}

// CHECK-LABEL: // kernel wave(
// FAST-LABEL: // kernel wave(
// FAST: fast::divide(fast::sin(
void wave(float* x) { x[0] = std::sin(x[1]) / x[2]; }

void launch(const weft::queue& q, int* data) {
  q.launch<order>(weft::threads(1), data, data, data, data);
  q.launch<reports>(weft::threads(1), 1);
  q.launch<in_groups>(weft::threads(1), nullptr);
  q.launch<indirect>(weft::threads(1), nullptr);
  q.launch<publish>(weft::threads(1), nullptr);
  q.launch<wave>(weft::threads(1), nullptr);
}
