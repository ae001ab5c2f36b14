// `make_float4` and its relatives.
#pragma once
#pragma GCC system_header

#include "vector_types.h"

#define WEFT_CUDA_MAKE(name, parameters, ...)     \
  static __inline__ name make_##name parameters { \
    const name made = {__VA_ARGS__};              \
    return made;                                  \
  }
#define WEFT_CUDA_MAKERS(name, T)                   \
  WEFT_CUDA_MAKE(name##1, (T x), x)                 \
  WEFT_CUDA_MAKE(name##2, (T x, T y), x, y)         \
  WEFT_CUDA_MAKE(name##3, (T x, T y, T z), x, y, z) \
  WEFT_CUDA_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)
WEFT_CUDA_VECTOR_FAMILIES(WEFT_CUDA_MAKERS)
WEFT_CUDA_MAKE(double4_16a, (double x, double y, double z, double w), x, y, z, w)
WEFT_CUDA_MAKE(double4_32a, (double x, double y, double z, double w), x, y, z, w)
#undef WEFT_CUDA_MAKERS
#undef WEFT_CUDA_MAKE
