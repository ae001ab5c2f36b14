// What every .cu file sees before its first line. weft++ includes it.
#pragma once
#pragma GCC system_header

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1

// A file that was written as C++17 may have a `lerp` of its own, which C++20's would clash with.
#ifdef __WEFT_CUDA_WRITTEN_AS_CXX17__
#define lerp weft_standard_lerp
#include <math.h>
#undef lerp
#endif

#include "../cuda_runtime.h"
#include "atomics.hpp"
#include "conversions.hpp"
#include "integers.hpp"
#include "kernel.hpp"
#include "mathematics.hpp"
#include "memory.hpp"
#include "packed_integers.hpp"
#include "surfaces.hpp"
#include "threads.hpp"
#include "warps.hpp"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
