// Mathematics in `float`, and all rounding, is vectorised even without FMA and SSE4.1.
// RUN: weft++ -O2 -c %s -o %t.o --target=x86_64-linux-gnu --weft-targets=x86-64 -Xclang -mllvm -Xclang -weft-print-cpu \
// RUN:   | FileCheck %s --implicit-check-not='{{@(expf|sinf|atan2f|llvm\.(fma\.|floor|round|rint))}}'
// REQUIRES: x86_64-linux
#include <weft/weft.hpp>

#include <cmath>

// CHECK: fmul <4 x double>
void mathematics(const weft::queue& q, float* x, double* y) {
  q.for_each(100, [=](std::size_t i) {
    x[i] = std::atan2(std::exp(x[i]), std::sin(x[i])) + std::floor(x[i]);
    y[i] = std::round(y[i]);
  });
}
