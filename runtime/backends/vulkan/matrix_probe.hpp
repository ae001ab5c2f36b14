// Vulkan does not say which thread holds which element of a cooperative matrix, so a driver has to show it.
#pragma once

#include "runtime/backends/vulkan/physical_device.hpp"

namespace weft::runtime::vulkan {

/// Adds the features for tiles, and their `matrix_orders`: for those types that the device multiplies in the shape that
/// kernels are built for, and with the same elements in each thread.
///
/// Opens the device for a moment, unless the disk cache has the answer for this driver.
void probe_matrices(PhysicalDevice& device, backend::Device& owner);

}  // namespace weft::runtime::vulkan
