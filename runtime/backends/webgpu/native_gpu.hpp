// A device of wgpu-native.
#pragma once

#include "runtime/backends/webgpu/gpu.hpp"
#include "runtime/backends/webgpu/native_api.hpp"

namespace weft::runtime::webgpu {

/// Takes over the device. `api` must outlive the result.
std::unique_ptr<Gpu> make_native_gpu(const wgpu::Api& api, wgpu::Device device, const AdapterFacts& facts);

}  // namespace weft::runtime::webgpu
