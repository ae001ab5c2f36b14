// Vulkan does not specify which thread holds which element of a cooperative matrix, so a probe shader finds out.
#pragma once

#include "runtime/backends/vulkan/physical_device.hpp"

namespace weft::runtime::vulkan {

/// Adds the tile features and their `matrix_orders` to a device. An element type qualifies if the device multiplies it
/// in the matrix size that kernels are built for, and gives each thread the elements that kernels expect.
///
/// Opens the device briefly, unless the disk cache has the answer for this driver.
void probe_matrices(PhysicalDevice& device, backend::Device& owner);

}  // namespace weft::runtime::vulkan
