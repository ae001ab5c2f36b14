// Makes a shader as exact as the device can be, which the compiler cannot know.
#pragma once

#include "runtime/backends/vulkan/matrix_orders.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace weft::runtime::vulkan {

/// Sets of floating-point types are unions of their widths: 16, 32 and 64 are single bits.
struct FloatControl {
  std::uint32_t supported_widths = 0;
  std::uint32_t tied_widths = 0;  ///< these must all have the mode, or all lack it
};

/// The execution modes that a device has.
struct ShaderModes {
  FloatControl preserve_special_values;  ///< signed zero, infinity and NaN
  FloatControl preserve_denormals;
  FloatControl round_to_even;
  bool maximal_reconvergence = false;
  MatrixOrders matrix_orders = {};
};

/// Gives a module's one entry point these modes, for the floating-point types that the module declares,
/// and adds the capabilities and extensions that they need. Throws `image::FormatError`.
std::vector<std::uint32_t> with_modes(std::string_view spirv, const ShaderModes& modes);

}  // namespace weft::runtime::vulkan
