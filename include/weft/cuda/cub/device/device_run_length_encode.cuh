// The runs of equal items in a range.
#pragma once
#pragma GCC system_header

#include "device_reduce.cuh"

namespace cub {

struct DeviceRunLengthEncode {
  template <class In, class Out, class Lengths, class Count>
  static cudaError_t Encode(void* storage, size_t& bytes, In in, Out out, Lengths lengths, Count runs, size_t count,
                            cudaStream_t stream = 0) {
    return DeviceReduce::ReduceByKey(storage, bytes, in, out, thrust::constant_iterator<size_t>(1), lengths, runs,
                                     Sum(), count, stream);
  }
};

}  // namespace cub
