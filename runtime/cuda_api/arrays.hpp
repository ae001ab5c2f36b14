// CUDA's arrays: the driver's own on an NVIDIA card, and rows without gaps on any other device.
#pragma once

#include "runtime/cuda_api/nvidia.hpp"

struct cudaArray {
  weft::runtime::cuda_api::Context& context;
  cudaChannelFormatDesc format;
  cudaExtent extent;  ///< as the program gave it, with 0 for an axis that the array lacks
  unsigned flags;
  weft::runtime::cuda::ArrayHandle native = nullptr;
  weft::buffer<std::byte> memory = {};

  std::size_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  std::size_t row_bytes() const { return extent.width * texel_bytes(); }
  std::size_t rows() const { return std::max<std::size_t>(extent.height, 1); }
  std::size_t planes() const { return std::max<std::size_t>(extent.depth, 1); }
};

namespace weft::runtime::cuda_api {

/// Returns the number of channels, and refuses a format that CUDA does not have.
unsigned channels_of(const cudaChannelFormatDesc& format);
cuda::ArrayFormat native_format_of(const cudaChannelFormatDesc& format);

/// Refuses a handle that is not that of a live array.
const cudaArray& array_of(cudaArray_const_t handle);

}  // namespace weft::runtime::cuda_api
