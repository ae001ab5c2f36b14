// CUDA's vectors of one to four numbers, with their alignments, and `dim3`.
#pragma once
#pragma GCC system_header

#include "host_defines.h"

/// Calls `X(name, element)` for each family of vectors.
#define WEFT_CUDA_VECTOR_FAMILIES(X) \
  X(char, signed char)               \
  X(uchar, unsigned char)            \
  X(short, short)                    \
  X(ushort, unsigned short)          \
  X(int, int)                        \
  X(uint, unsigned)                  \
  X(long, long)                      \
  X(ulong, unsigned long)            \
  X(longlong, long long)             \
  X(ulonglong, unsigned long long)   \
  X(float, float)                    \
  X(double, double)

#define WEFT_CUDA_VECTOR(name, bytes, ...) \
  typedef struct __align__(bytes) name {   \
    __VA_ARGS__;                           \
  } name;
#define WEFT_CUDA_VECTORS(name, T)                 \
  WEFT_CUDA_VECTOR(name##1, sizeof(T), T x)        \
  WEFT_CUDA_VECTOR(name##2, 2 * sizeof(T), T x, y) \
  WEFT_CUDA_VECTOR(name##3, sizeof(T), T x, y, z)  \
  WEFT_CUDA_VECTOR(name##4, sizeof(T) < 8 ? 4 * sizeof(T) : 16, T x, y, z, w)
WEFT_CUDA_VECTOR_FAMILIES(WEFT_CUDA_VECTORS)
WEFT_CUDA_VECTOR(double4_16a, 16, double x, y, z, w)
WEFT_CUDA_VECTOR(double4_32a, 32, double x, y, z, w)
#undef WEFT_CUDA_VECTORS
#undef WEFT_CUDA_VECTOR

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
