// The algorithms on sorted ranges and keys by CUB and Thrust, with all temporary memory kept ready.
#include "scratch.cuh"
#include "sorted/job.hpp"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <thrust/set_operations.h>
#include <cub/cub.cuh>

namespace bench::sorted {
namespace {

using word = std::uint32_t;

cudaStream_t stream;
Scratch indices, sorted_keys;

/// The result may stay in either buffer, except when it is to be checked.
void bring_home(const Job& job, cub::DoubleBuffer<word>& sides, std::size_t count) {
  if (job.is_warm_up && sides.selector != 0)
    check(cudaMemcpyAsync(sides.Alternate(), sides.Current(), count * sizeof(word), cudaMemcpyDeviceToDevice, stream));
}

bool has_few_segments(const Job& job) { return job.task == Task::segmented_sort && job.bound_count <= 65; }

void sort_each_segment(const Job& job) {
  for (std::size_t s = 1; s < job.bound_count; ++s) {
    const word first = job.host_bounds[s - 1], count = job.host_bounds[s] - first;
    cub::DoubleBuffer<word> keys(job.keys + first, job.out + first);
    with_scratch(job, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, count, 0, 32, stream);
    });
    bring_home(job, keys, count);
  }
}

void sort_segments(const Job& job, bool by_radix) {
  cub::DoubleBuffer<word> keys(job.keys, job.out), values(job.values, job.out_values);
  const auto count = static_cast<int>(job.count), segments = static_cast<int>(job.bound_count - 1);
  const auto* const starts = reinterpret_cast<const int*>(job.bounds);
  with_scratch(job, [&](void* scratch, std::size_t& bytes) {
    using radix = cub::DeviceSegmentedRadixSort;
    using general = cub::DeviceSegmentedSort;
    if (job.task == Task::segmented_sort)
      return by_radix ? radix::SortKeys(scratch, bytes, keys, count, segments, starts, starts + 1, 0, 32, stream)
                      : general::StableSortKeys(scratch, bytes, keys, count, segments, starts, starts + 1, stream);
    return by_radix
               ? radix::SortPairs(scratch, bytes, keys, values, count, segments, starts, starts + 1, 0, 32, stream)
               : general::StableSortPairs(scratch, bytes, keys, values, count, segments, starts, starts + 1, stream);
  });
  bring_home(job, keys, job.count);
  bring_home(job, values, job.count);
}

void submit(const Job& job) {
  const auto on_stream = thrust::cuda::par_nosync(temporary).on(stream);
  const auto count = static_cast<int>(job.count), half = count / 2;
  const word *const a = job.keys, *const b = a + half, *const end = a + count, *const values = job.values;
  switch (job.task) {
    case Task::lower_bound:
      thrust::lower_bound(on_stream, job.bounds, job.bounds + job.bound_count, a, end, job.out);
      return;
    case Task::set_union: *job.kept = thrust::set_union(on_stream, a, b, b, end, job.out) - job.out; return;
    case Task::set_intersection:
      *job.kept = thrust::set_intersection(on_stream, a, b, b, end, job.out) - job.out;
      return;
    case Task::set_difference: *job.kept = thrust::set_difference(on_stream, a, b, b, end, job.out) - job.out; return;
    case Task::set_symmetric_difference:
      *job.kept = thrust::set_symmetric_difference(on_stream, a, b, b, end, job.out) - job.out;
      return;
    case Task::segmented_sort:
    case Task::segmented_sort_by_key: {
      const int way = job.way - (has_few_segments(job) ? 1 : 0);
      return way < 0 ? sort_each_segment(job) : sort_segments(job, way == 1);
    }
    case Task::argsort:
    case Task::top_k:
      thrust::sequence(on_stream, indices.array_of<word>(count), indices.array_of<word>(count) + count);
      break;
    default: break;
  }
  with_scratch(job, [&](void* scratch, std::size_t& bytes) {
    const cuda::std::less<> less;
    const cuda::std::equal_to<> equal;
    switch (job.task) {
      case Task::merge: return cub::DeviceMerge::MergeKeys(scratch, bytes, a, half, b, half, job.out, less, stream);
      case Task::merge_by_key:
        return cub::DeviceMerge::MergePairs(scratch, bytes, a, values, half, b, values + half, half, job.out,
                                            job.out_values, less, stream);
      case Task::inclusive_scan_by_key:
        return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, a, values, job.out, count, equal, stream);
      case Task::exclusive_scan_by_key:
        return cub::DeviceScan::ExclusiveSumByKey(scratch, bytes, a, values, job.out, count, equal, stream);
      case Task::argsort:
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, a, sorted_keys.array_of<word>(count),
                                               indices.array_of<word>(count), job.out, count, 0, 32, stream);
      default:
        return cub::DeviceRadixSort::SortPairsDescending(
            scratch, bytes, reinterpret_cast<const float*>(a), reinterpret_cast<float*>(job.out),
            indices.array_of<word>(count), job.out_values, count, 0, 32, stream);
    }
  });
}

}  // namespace

const char* bench_peer_way(const Job* job) {
  const auto only = [&](const char* name) { return job->way == 0 ? name : nullptr; };
  switch (job->task) {
    case Task::merge:
    case Task::merge_by_key: return only("DeviceMerge");
    case Task::inclusive_scan_by_key:
    case Task::exclusive_scan_by_key: return only("DeviceScan");
    case Task::argsort:
    case Task::top_k: return only("DeviceRadixSort");
    case Task::segmented_sort:
    case Task::segmented_sort_by_key: {
      // The segmented sorts give each segment to one group, which takes seconds for a huge one.
      const char* const ways[] = {"DeviceRadixSort of each", "DeviceSegmentedSort", "DeviceSegmentedRadixSort"};
      const int way = job->way + (has_few_segments(*job) ? 0 : 1);
      const std::size_t mean = job->count / job->bound_count;
      return way < (mean > 1 << 20 ? 1 : mean < 32 ? 2 : 3) ? ways[way] : nullptr;
    }
    default: return only("Thrust");
  }
}

const char* bench_peer_submit(const Job* job) try {
  if (stream == nullptr) {
    check(cudaSetDevice(job->device));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  }
  submit(*job);
  return nullptr;
} catch (cudaError_t status) {
  return cudaGetErrorString(status);
}

const char* bench_peer_wait() {
  const cudaError_t status = cudaStreamSynchronize(stream);
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

}  // namespace bench::sorted
