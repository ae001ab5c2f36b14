// The standard kernels as CUB does them at its best: with 32-bit counts, double buffers, and scratch memory kept ready.
#include "standard/job.hpp"

#include <cub/cub.cuh>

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

template <class T> void sort(const Job& job) {
  const auto count = static_cast<std::uint32_t>(job.count);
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

template <class T, class Level> void histogram(const Job& job) {
  with_scratch(job, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, static_cast<const T*>(job.items),
                                               static_cast<std::uint32_t*>(job.result), bins + 1, Level{0},
                                               Level{1} << 8 * sizeof(T), static_cast<int>(job.count), stream);
  });
}

template <class T> void submit(const Job& job) {
  if (job.task == Task::sort_keys || job.task == Task::sort_pairs) return sort<T>(job);
  const auto count = static_cast<std::uint32_t>(job.count);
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

}  // namespace

const char* bench_peer_submit(const Job* job) try {
  if (stream == nullptr) {
    check(cudaSetDevice(job->device));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  }
  if (job->task == Task::histogram) {
    job->item_bytes == 1 ? histogram<std::uint8_t, int>(*job) : histogram<std::uint32_t, std::int64_t>(*job);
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
