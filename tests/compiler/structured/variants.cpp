// RUN: weft++ --weft-targets=vulkan,opencl -c %s -o %t.o
// RUN: weft dump %t.o --target=vulkan | FileCheck %s --check-prefix=VULKAN
// RUN: weft dump %t.o --target=opencl | FileCheck %s --check-prefix=OPENCL
#include <weft/weft.hpp>

struct alignas(16) Four {
  float x, y, z, w;
};

// A second variant appears only where a feature changes the code.
// VULKAN-LABEL: ; kernel swizzle(
// VULKAN: OpLoad %v4float
// VULKAN-NOT: ; kernel swizzle(
// OPENCL-LABEL: // kernel swizzle(
// OPENCL: global const uchar* restrict buffer8
// OPENCL: *(global const any_float4*)
void swizzle(Four* __restrict out, const Four* __restrict in) { *out = {in->y + 1, in->x + 2, in->w + 3, in->z + 4}; }

// VULKAN-LABEL: ; kernel total(
// VULKAN-NEXT: +float_atomics
// VULKAN: OpAtomicFAddEXT
// VULKAN: ; kernel total(
// VULKAN-NOT: AtomicFloat32AddEXT
// VULKAN: OpAtomicCompareExchange
// OPENCL-LABEL: // kernel total(
// OPENCL: atomic_cmpxchg
void total(float* sum) { weft::atomic_add(*sum, 1.5f); }

// VULKAN-LABEL: ; kernel indirect(
// VULKAN-NEXT: +fp64 +stored_pointers
// OPENCL-LABEL: // kernel indirect(
// OPENCL-NEXT: +stored_pointers
void indirect(double** rows) { rows[0][0] += 1; }

// Only a barrier that may be skipped brings a variant for PoCL, which has those of one meeting place.
// OPENCL-LABEL: // kernel always(
// OPENCL-NEXT: // opencl opencl1.2:
void always(int* data) {
  data[weft::local_id().x] += 1;
  weft::group::barrier();
  data[weft::local_id().x ^ 1] *= 2;
}

// That one needs a feature more, so the other must be closed to PoCL.
// OPENCL-LABEL: // kernel sometimes(
// OPENCL-NEXT: // opencl opencl1.2-lockstep +narrow_storage
// OPENCL-COUNT-3: barrier(
// OPENCL-NOT: barrier(
// OPENCL: // opencl opencl1.2-independent:
// OPENCL-COUNT-4: barrier(
void sometimes(int* data, int choices) {
#pragma unroll
  for (int i = 0; i < 4; ++i)
    if ((choices >> i & 1) != 0) always(data);
  data[weft::local_id().x + 64] = choices;
}

void launch(const weft::queue& q) {
  q.launch<swizzle>(weft::threads(1), nullptr, nullptr);
  q.launch<total>(weft::threads(1), nullptr);
  q.launch<indirect>(weft::threads(1), nullptr);
  q.launch<always>(weft::threads(1), nullptr);
  q.launch<sometimes>(weft::threads(1), nullptr, 0);
}
