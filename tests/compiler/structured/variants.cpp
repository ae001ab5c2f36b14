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

void launch(const weft::queue& q) {
  q.launch<swizzle>(weft::threads(1), nullptr, nullptr);
  q.launch<total>(weft::threads(1), nullptr);
  q.launch<indirect>(weft::threads(1), nullptr);
}
