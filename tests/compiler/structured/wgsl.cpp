// RUN: weft++ --weft-targets=webgpu -c %s -o %t.o
// RUN: weft dump %t.o --target=webgpu | FileCheck %s
#include <weft/weft.hpp>

// A 64-bit index that only forms an offset has no high word, so nothing carries.
// CHECK-LABEL: // kernel gather(
// CHECK: var<storage, read_write> buffer0: array<vec2u>;
// CHECK: fn kernel(
// CHECK-NOT: select
// CHECK: store2_
void gather(double* out, const double* in, std::size_t stride) { *out = in[weft::local_id().x * stride + 5]; }

// The count is the same for all threads, but WGSL trusts no load from a buffer.
// CHECK-LABEL: // kernel counted_in_memory(
// CHECK: fn kernel(
// CHECK: if agree(thread,
// CHECK: workgroupBarrier();
void counted_in_memory(unsigned* count) {
  for (unsigned turn = 0; turn < *count; ++turn) weft::group::barrier();
}

// CHECK-LABEL: // kernel counted_by_argument(
// CHECK: fn kernel(
// CHECK-NOT: agree(
// CHECK: workgroupBarrier();
// CHECK-NOT: agree(
void counted_by_argument(unsigned count) {
  for (unsigned turn = 0; turn < count; ++turn) weft::group::barrier();
}

void launch(const weft::queue& q) {
  q.launch<gather>(weft::threads(64, 64), nullptr, nullptr, 3);
  q.launch<counted_in_memory>(weft::threads(64, 64), nullptr);
  q.launch<counted_by_argument>(weft::threads(64, 64), 3);
}
