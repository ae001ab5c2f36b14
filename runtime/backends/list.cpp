#include "runtime/backend.hpp"
#include "runtime/backends/check/device.hpp"
#include "runtime/backends/cpu/device.hpp"
#include "runtime/backends/cuda/device.hpp"
#include "runtime/backends/metal/device.hpp"
#include "runtime/backends/opencl/device.hpp"
#include "runtime/backends/rocm/device.hpp"
#include "runtime/backends/vulkan/device.hpp"

namespace weft::runtime::backend {

std::span<const Backend> all() {
  static constexpr Backend backends[] = {
      {target::cuda, cuda::discover},
      {target::rocm, rocm::discover},
      {target::metal, metal::discover},
      {target::vulkan, vulkan::discover},
      {target::opencl, opencl::discover},
      {target::cpu, cpu::discover},
      {target::check, check::discover, check::configure},
  };
  return backends;
}

}  // namespace weft::runtime::backend
