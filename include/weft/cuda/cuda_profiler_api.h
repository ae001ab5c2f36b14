// Marks for NVIDIA's profilers, which do nothing where no profiler listens. Weft has WEFT_TRACE instead.
#pragma once
#pragma GCC system_header

#include "driver_types.h"

static __inline__ cudaError_t cudaProfilerStart(void) { return cudaSuccess; }
static __inline__ cudaError_t cudaProfilerStop(void) { return cudaSuccess; }
