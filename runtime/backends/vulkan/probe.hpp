// Measures the behaviour that a driver has no query for.
#pragma once

#include "runtime/backends/vulkan/physical_device.hpp"

namespace weft::runtime::vulkan {

struct Behaviour {
  /// Vulkan lets a multiply-add round twice.
  bool fuses_multiply_add;
  /// Vulkan lets a quotient and a square root be off by 2.5 ULP or more.
  bool divides_floats_exactly;
  /// Vulkan requires no more accuracy of double division and square root than of float.
  bool divides_doubles_exactly;
  /// Older versions of lavapipe silently leave a shader's loops after 65,535 iterations in all.
  bool finishes_long_loops;
};

/// Opens the device briefly to run a probe shader, unless the disk cache has the answer for this driver.
Behaviour probe(const PhysicalDevice& device, backend::Device& owner);

}  // namespace weft::runtime::vulkan
