// A kernel with double gets one more variant, and a remark names each line that would run in software.
// RUN: weft++ --weft-targets=vulkan -Rpass-missed=weft -fno-caret-diagnostics -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: weft dump %t.o --target=vulkan | grep '^; [kv]' | FileCheck %s --check-prefix=VARIANTS
#include <weft/weft.hpp>

#include <cmath>
#include <random>

// VARIANTS-LABEL: ; kernel stray(
// VARIANTS-NEXT: ; vulkan spirv1.5 +fp64:
// VARIANTS-NEXT: ; kernel stray(
// VARIANTS-NEXT: ; vulkan spirv1.5:
void stray(float* x) {
  if (x[0] < 1e-6) return;
  // CHECK-DAG: software_floats.cpp:[[@LINE+1]]:{{.*}} remark: {{.*}}on vulkan devices without fp64, this computes with double in software
  x[1] = x[1] * 0.1 + M_PI;
}

// VARIANTS-NEXT: ; kernel extended(
// VARIANTS-NEXT: ; vulkan spirv1.5:
void extended(float* x) {
  // CHECK-DAG: software_floats.cpp:[[@LINE+1]]:{{.*}} remark: {{.*}}this computes with long double, which runs in software
  *x = *x * 0.1L;
}

// The long doubles of a distribution fold away.
void draw(float* x, unsigned seed) {
  std::minstd_rand engine(seed);
  *x = std::uniform_real_distribution<float>(0, 1)(engine);
}

void launch(const weft::queue& q) {
  q.launch<stray>(weft::threads(1), nullptr);
  q.launch<extended>(weft::threads(1), nullptr);
  q.launch<draw>(weft::threads(1), nullptr, 1);
}
