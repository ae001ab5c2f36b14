// The standard kernels by CUB, with double buffers and scratch memory kept ready. Its speed depends on the type of the
// count and of a histogram's levels, so each of those is a way.
#include "scratch.cuh"
#include "standard/job.hpp"

#include <thrust/adjacent_difference.h>
#include <thrust/count.h>
#include <thrust/equal.h>
#include <thrust/find.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/sequence.h>
#include <cub/cub.cuh>

#include <algorithm>
#include <iterator>

namespace bench {
namespace {

cudaStream_t stream;
Scratch other_keys, other_values;

template <class T> void bring_home(cub::DoubleBuffer<T>& sides, std::size_t count) {
  if (sides.selector != 0)
    check(cudaMemcpyAsync(sides.Alternate(), sides.Current(), count * sizeof(T), cudaMemcpyDeviceToDevice, stream));
}

template <class T, class Count> void sort(const Job& job, Count count) {
  cub::DoubleBuffer<T> keys(static_cast<T*>(job.items), other_keys.array_of<T>(count));
  cub::DoubleBuffer<std::uint32_t> values(job.values, other_values.array_of<std::uint32_t>(count));
  with_scratch(job, [&](void* scratch, std::size_t& bytes) {
    return job.task == Task::sort_keys
               ? cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, count, 0, 8 * sizeof(T), stream)
               : cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, 0, 8 * sizeof(T), stream);
  });
  bring_home(keys, count);
  bring_home(values, count);
}

template <class Samples, class Level> void histogram(const Job& job, Samples samples, Level upper) {
  with_scratch(job, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, samples, static_cast<std::uint32_t*>(job.result),
                                               bins + 1, Level{0}, upper, static_cast<int>(job.count), stream);
  });
}

struct TopByte {
  __host__ __device__ std::uint8_t operator()(std::uint32_t word) const { return word >> 24; }
};

constexpr const char* byte_histogram_ways[] = {"int levels", "float levels"};
constexpr const char* histogram_ways[] = {"64-bit levels", "double levels", "top bytes through an iterator"};
constexpr const char* count_ways[] = {"32-bit count", "64-bit count"};

void histogram(const Job& job) {
  const auto* const bytes = static_cast<const std::uint8_t*>(job.items);
  const auto* const words = static_cast<const std::uint32_t*>(job.items);
  if (job.item_bytes == 1) return job.way == 0 ? histogram(job, bytes, 256) : histogram(job, bytes, 256.F);
  switch (job.way) {
    case 0: return histogram(job, words, std::int64_t{1} << 32);
    case 1: return histogram(job, words, 0x1p32);
    default: return histogram(job, thrust::make_transform_iterator(words, TopByte{}), 256);
  }
}

template <class T, class Count> void submit(const Job& job, Count count) {
  if (job.task == Task::sort_keys || job.task == Task::sort_pairs) return sort<T>(job, count);
  const auto* const in = static_cast<const T*>(job.items);
  auto* const out = static_cast<T*>(job.out);
  with_scratch(job, [&](void* scratch, std::size_t& bytes) {
    if (job.task == Task::reduce)
      return cub::DeviceReduce::Sum(scratch, bytes, in, static_cast<T*>(job.result), count, stream);
    if (job.task == Task::scan) return cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, count, stream);
    return cub::DeviceSelect::If(scratch, bytes, in, out, static_cast<std::size_t*>(job.result), count, IsOdd{},
                                 stream);
  });
}

template <class T> void submit(const Job& job) {
  job.way == 0 ? submit<T>(job, static_cast<std::uint32_t>(job.count)) : submit<T>(job, job.count);
}

constexpr const char* sum_ways[] = {"CUB", "a hand-written kernel"};
constexpr const char* range_ways[] = {"CUB", "Thrust"};

/// Adds the products of `a` and `b`, or the squares of `a`, to a zeroed total.
template <bool Squares>
__global__ void add_products(const uint4* a, const uint4* b, std::uint32_t count, std::uint32_t* total) {
  std::uint32_t sum = 0;
#pragma unroll 4
  for (std::uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const uint4 x = a[i], y = Squares ? x : b[i];
    sum += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
  }
  sum = cub::BlockReduce<std::uint32_t, 256>().Sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

void sum_by_hand(const Job& job) {
  const auto kernel = job.task == Task::squares ? add_products<true> : add_products<false>;
  check(cudaMemsetAsync(job.result, 0, sizeof(std::uint32_t), stream));
  kernel<<<std::clamp<std::size_t>(job.count / 4096, 1, 4096), 256, 0, stream>>>(
      static_cast<const uint4*>(job.items), static_cast<const uint4*>(job.out), job.count / 4,
      static_cast<std::uint32_t*>(job.result));
}

/// What CUB reduces for each index, in the tasks that need an index or two inputs.
template <Task Which> struct Term {
  __device__ std::uint32_t operator()(std::uint32_t i) const {
    if (Which == Task::dot) return a[i] * b[i];
    if (Which == Task::find) return IsEven{}(a[i]) ? i : count;
    if (Which == Task::mismatch) return a[i] != b[i] ? i : count;
    return a[i] == b[i];
  }

  const std::uint32_t *a, *b;
  std::uint32_t count;
};

void ranges_by_cub(const Job& job) {
  const auto* const in = static_cast<const std::uint32_t*>(job.items);
  auto* const out = static_cast<std::uint32_t*>(job.out);
  const auto count = static_cast<std::uint32_t>(job.count);
  const thrust::counting_iterator<std::uint32_t> indices(0);
  with_scratch(job, [&](void* scratch, std::size_t& bytes) {
    const auto reduce = [&](auto items, auto op, auto map, std::uint32_t init) {
      return cub::DeviceReduce::TransformReduce(scratch, bytes, items, static_cast<std::uint32_t*>(job.result), count,
                                                op, map, init, stream);
    };
    switch (job.task) {
      case Task::squares: return reduce(in, cuda::std::plus{}, Square{}, 0);
      case Task::dot: return reduce(indices, cuda::std::plus{}, Term<Task::dot>{in, out, count}, 0);
      case Task::count: return reduce(in, cuda::std::plus<std::uint32_t>{}, IsOdd{}, 0);
      case Task::find: return reduce(indices, cuda::minimum{}, Term<Task::find>{in, out, count}, count);
      case Task::all_of: return reduce(in, cuda::std::bit_and<std::uint32_t>{}, IsOdd{}, 1);
      case Task::mismatch: return reduce(indices, cuda::minimum{}, Term<Task::mismatch>{in, out, count}, count);
      case Task::equal: return reduce(indices, cuda::std::bit_and{}, Term<Task::equal>{in, out, count}, 1);
      case Task::iota: return cub::DeviceTransform::Transform(indices, out, count, cuda::std::identity{}, stream);
      default:
        return cub::DeviceAdjacentDifference::SubtractLeftCopy(scratch, bytes, in, out, count, cuda::std::minus{},
                                                               stream);
    }
  });
}

void ranges_by_thrust(const Job& job) {
  const auto* const first = static_cast<const std::uint32_t*>(job.items);
  const auto* const last = first + job.count;
  auto* const out = static_cast<std::uint32_t*>(job.out);
  const auto policy = thrust::cuda::par_nosync(temporary).on(stream);
  // Thrust returns its result to the host. Only the call that is checked copies it back.
  const auto give = [&](std::size_t result) {
    if (job.is_warm_up) check(cudaMemcpyAsync(job.result, &result, sizeof result, cudaMemcpyHostToDevice, stream));
  };
  switch (job.task) {
    case Task::count: return give(thrust::count_if(policy, first, last, IsOdd{}));
    case Task::find: return give(thrust::find_if(policy, first, last, IsEven{}) - first);
    case Task::all_of: return give(thrust::all_of(policy, first, last, IsOdd{}));
    case Task::mismatch: return give(thrust::mismatch(policy, first, last, out).first - first);
    case Task::equal: return give(thrust::equal(policy, first, last, out));
    case Task::iota: return thrust::sequence(policy, out, out + job.count);
    default: thrust::adjacent_difference(policy, first, last, out);
  }
}

}  // namespace

const char* bench_peer_way(const Job* job) {
  const auto among = [&](const auto& ways) { return job->way < std::ssize(ways) ? ways[job->way] : nullptr; };
  if (job->task >= Task::squares) return job->task <= Task::dot ? among(sum_ways) : among(range_ways);
  if (job->task != Task::histogram) return among(count_ways);
  return job->item_bytes == 1 ? among(byte_histogram_ways) : among(histogram_ways);
}

const char* bench_peer_submit(const Job* job) try {
  if (stream == nullptr) {
    check(cudaSetDevice(job->device));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  }
  if (job->task == Task::histogram) {
    histogram(*job);
  } else if (job->task >= Task::squares) {
    (job->way == 0 ? ranges_by_cub : job->task <= Task::dot ? sum_by_hand : ranges_by_thrust)(*job);
  } else {
    job->item_bytes == 4 ? submit<std::uint32_t>(*job) : submit<std::uint64_t>(*job);
  }
  return nullptr;
} catch (cudaError_t status) {
  return cudaGetErrorString(status);
}

const char* bench_peer_wait() {
  const cudaError_t status = cudaStreamSynchronize(stream);
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

}  // namespace bench
