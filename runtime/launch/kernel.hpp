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
  std::array<std::uint32_t, 3> fixed_group_size;  ///< all zeros if the kernel accepts any size
  std::uint32_t number;                           ///< identifies the kernel in failure and output records; never 0
  const LoadedKernel* next;                       ///< the same kernel on another device, or its other variant
  const image::Variant* conditional;              ///< the device's conditional variant, if there is one
};

/// Returns the kernel's code for a device. Decodes and loads it on first use, and is lock-free afterwards. Keeps no
/// pointer into the image, whose library may be unloaded. `arguments` improve error messages, and may be null. With
/// `may_be_conditional`, the code may suit only those arguments.
const LoadedKernel& load_kernel(detail::abi::kernel& code, Device& device, const void* arguments,
                                bool may_be_conditional = false);

/// Registers a kernel image from outside the program. Equal images share one copy, which is never freed.
detail::abi::kernel& intern_kernel(std::string_view encoded);

const image::Kernel& decoded_kernel(detail::abi::kernel& code);

/// Returns the loaded kernel with this number, or null if there is none.
const LoadedKernel* kernel_numbered(std::uint32_t number);

/// Returns whether the kernel has a variant that the device can run. Does not open the device.
bool has_code_for(const image::Kernel& kernel, Device& device);

}  // namespace weft::runtime
