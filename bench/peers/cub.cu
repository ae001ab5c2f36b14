// The standard kernels by CUB, with double buffers and scratch memory kept ready. Its speed depends on the type of the
// count and of a histogram's levels, so each of those is a way.
#include "standard/job.hpp"

#include <thrust/iterator/transform_iterator.h>
#include <cub/cub.cuh>

#include <iterator>

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw status;
}

struct Scratch {
  void reserve(std::size_t wanted) {
    if (wanted <= bytes) return;
    check(cudaFree(data));
    check(cudaMalloc(&data, wanted));
    bytes = wanted;
  }

  void* data = nullptr;
  std::size_t bytes = 0;
};

cudaStream_t stream;
Scratch temporary, other_keys, other_values;

template <class Call> void with_scratch(const Job& job, const Call& call) {
  std::size_t bytes = temporary.bytes;
  if (job.is_warm_up) {
    check(call(nullptr, bytes));
    temporary.reserve(bytes);
  }
  check(call(temporary.data, bytes));
}

template <class T> void bring_home(cub::DoubleBuffer<T>& sides, std::size_t count) {
  if (sides.selector != 0)
    check(cudaMemcpyAsync(sides.Alternate(), sides.Current(), count * sizeof(T), cudaMemcpyDeviceToDevice, stream));
}

template <class T, class Count> void sort(const Job& job, Count count) {
  other_keys.reserve(count * sizeof(T));
  other_values.reserve(count * sizeof *job.values);
  cub::DoubleBuffer<T> keys(static_cast<T*>(job.items), static_cast<T*>(other_keys.data));
  cub::DoubleBuffer<std::uint32_t> values(job.values, static_cast<std::uint32_t*>(other_values.data));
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

}  // namespace

const char* bench_peer_way(const Job* job) {
  const auto among = [&](const auto& ways) { return job->way < std::ssize(ways) ? ways[job->way] : nullptr; };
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
