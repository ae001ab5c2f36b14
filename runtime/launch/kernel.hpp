// The kernels that a program has launched, and their code on each device.
#pragma once

#include "runtime/core/device.hpp"

namespace weft::runtime {

/// A kernel's variant on one device. Never destroyed.
struct LoadedKernel {
  const image::Kernel& kernel;
  const image::Variant& variant;
  const Device& device;
  std::unique_ptr<backend::Program> program;
  std::uint32_t max_group_threads;
  std::array<std::uint32_t, 3> fixed_group_size;  ///< zeros if any will do
  std::uint32_t number;                           ///< what reports call it; never 0
  const LoadedKernel* next;                       ///< the same kernel on another device
};

/// Decodes and loads on first use, and takes no lock after that. Keeps nothing that points into
/// the image, whose library may be unloaded. The `arguments` serve only to explain a refusal, and may be null.
const LoadedKernel& load_kernel(detail::abi::kernel& code, Device& device, const void* arguments);

/// For an image from outside the program. It keeps one copy of equal ones, for ever.
detail::abi::kernel& intern_kernel(std::string_view encoded);

const image::Kernel& decoded_kernel(detail::abi::kernel& code);

/// Null if no kernel has that number.
const LoadedKernel* kernel_numbered(std::uint32_t number);

/// Whether a launch there would find a variant. Opens no device.
bool has_code_for(const image::Kernel& kernel, Device& device);

}  // namespace weft::runtime
