// Complex numbers as pairs, with functions in place of operators.
#pragma once
#pragma GCC system_header

#include "vector_functions.h"

#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// Division scales by the divisor's size first, so that no square overflows.
#define WEFT_CUDA_COMPLEX(C, T, f)                                                                           \
  static __inline__ C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }                 \
  static __inline__ T cuCreal##f(C a) { return a.x; }                                                        \
  static __inline__ T cuCimag##f(C a) { return a.y; }                                                        \
  static __inline__ T cuCabs##f(C a) { return hypot##f(a.x, a.y); }                                          \
  static __inline__ C cuConj##f(C a) { return make_##C(a.x, -a.y); }                                         \
  static __inline__ C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                         \
  static __inline__ C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                         \
  static __inline__ C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  static __inline__ C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }                     \
  static __inline__ C cuCdiv##f(C a, C b) {                                                                  \
    const T scale = 1 / (fabs##f(b.x) + fabs##f(b.y)), x = b.x * scale, y = b.y * scale;                     \
    const C product = cuCmul##f(make_##C(a.x * scale, a.y * scale), make_##C(x, -y));                        \
    return make_##C(product.x / (x * x + y * y), product.y / (x * x + y * y));                               \
  }
WEFT_CUDA_COMPLEX(cuFloatComplex, float, f)
WEFT_CUDA_COMPLEX(cuDoubleComplex, double, )
#undef WEFT_CUDA_COMPLEX

static __inline__ cuComplex make_cuComplex(float real, float imaginary) { return make_float2(real, imaginary); }
static __inline__ cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return make_double2(a.x, a.y); }
static __inline__ cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a) {
  return make_float2((float)a.x, (float)a.y);
}
