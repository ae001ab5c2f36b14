// A texture as a CUDA array, with a texture or surface object for each use.
#pragma once

#include "runtime/backends/cuda/context.hpp"

namespace weft::runtime::cuda {

/// Implements `backend::Device::create_texture`.
std::unique_ptr<backend::Texture> make_texture(const Context& context, DeviceHandle device,
                                               const detail::abi::texture_description& described);

}  // namespace weft::runtime::cuda
