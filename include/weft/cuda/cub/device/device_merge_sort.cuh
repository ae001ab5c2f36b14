// Sorts in place, in an order that the program gives. All are stable.
#pragma once
#pragma GCC system_header

#include "../../detail/cub_device.hpp"

namespace cub {

struct DeviceMergeSort {
  template <class Keys, class Less>
  static cudaError_t SortKeys(void* storage, size_t& bytes, Keys keys, size_t count, Less less,
                              cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(storage, bytes, stream,
                                             [&](auto on) { thrust::stable_sort(on, keys, keys + count, less); });
  }
  template <class Keys, class Values, class Less>
  static cudaError_t SortPairs(void* storage, size_t& bytes, Keys keys, Values values, size_t count, Less less,
                               cudaStream_t stream = 0) {
    return weft::detail::cuda::run_algorithm(
        storage, bytes, stream, [&](auto on) { thrust::stable_sort_by_key(on, keys, keys + count, values, less); });
  }
  template <class... Arguments> static cudaError_t StableSortKeys(Arguments&&... all) { return SortKeys(all...); }
  template <class... Arguments> static cudaError_t StableSortPairs(Arguments&&... all) { return SortPairs(all...); }
};

}  // namespace cub
