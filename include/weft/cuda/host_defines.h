// CUDA's qualifiers. Outside a .cu file they mean nothing.
#pragma once
#pragma GCC system_header

#ifdef __WEFT_CUDA__
#define __global__ __attribute__((global))
#define __device__ __attribute__((weft_device))
#define __constant__ __attribute__((weft_constant))
#define __shared__ __attribute__((weft_shared))
#define __managed__ __attribute__((weft_managed))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __global__
#define __device__
#define __constant__
#define __shared__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __host__
#define __grid_constant__
#define __maxnreg__(count)
#define __forceinline__ __inline__ __attribute__((always_inline))
// The standard library spells an attribute this way too, and an empty one is legal there.
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define CUDARTAPI
#define CUDART_CB
