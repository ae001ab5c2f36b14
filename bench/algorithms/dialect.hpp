// The whole difference between the two sides of a comparison. Each algorithm in this folder is written
// once over these names, and both Weft and nvcc compile that same text.
//
// Only Weft is told the exact group size, so the algorithms use constants and never ask for it.
#pragma once

#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__

#ifdef BENCH_UNBOUNDED
#define BENCH_KERNEL(x, y) __global__
#else
#define BENCH_KERNEL(x, y) __global__ __launch_bounds__((x) * (y))
#endif
#define BENCH_FUNCTION __device__ inline
#define BENCH_SHARED(type, name) __shared__ std::type_identity_t<type> name

namespace bench {

BENCH_FUNCTION uint3 local_id() { return threadIdx; }
BENCH_FUNCTION uint3 group_id() { return blockIdx; }
BENCH_FUNCTION dim3 group_count() { return gridDim; }
BENCH_FUNCTION void barrier() { __syncthreads(); }
template <std::uint32_t X, std::uint32_t Y = 1> BENCH_FUNCTION void fixed_group_size() {}

}  // namespace bench

#else

#include <weft/weft.hpp>

#define BENCH_KERNEL(x, y) inline
#define BENCH_FUNCTION inline
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration.
#define BENCH_SHARED(type, name) auto& name = weft::shared<type>()

namespace bench {

using weft::fixed_group_size;
using weft::group_count;
using weft::group_id;
using weft::local_id;
using weft::group::barrier;

}  // namespace bench

#endif

namespace bench {

using u32 = std::uint32_t;

/// The group size of the one-dimensional kernels.
constexpr u32 line_group = 256;

BENCH_FUNCTION u32 line_index() { return group_id().x * line_group + local_id().x; }

/// Four floats that move as one 16-byte access.
struct alignas(16) Quad {
  float at[4];
};

}  // namespace bench
