// Adds the execution modes that make a shader as exact as the device allows, which the compiler cannot know.
#pragma once

#include "runtime/backends/vulkan/matrix_orders.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace weft::runtime::vulkan {

/// The floating-point types that support one execution mode. A set is the bitwise OR of its widths: 16, 32 and 64.
struct FloatControl {
  std::uint32_t supported_widths = 0;
  std::uint32_t tied_widths = 0;  ///< these must all have the mode, or all lack it

  /// Returns the widths that can have the mode in a shader with these types.
  std::uint32_t usable_widths(std::uint32_t declared) const {
    const bool tie_is_broken = (declared & tied_widths & ~supported_widths) != 0;
    return declared & supported_widths & ~(tie_is_broken ? tied_widths : 0);
  }
};

/// The execution modes that a device has.
struct ShaderModes {
  FloatControl preserve_special_values;  ///< signed zero, infinity and NaN
  FloatControl preserve_denormals;
  FloatControl round_to_even;
  bool maximal_reconvergence = false;
  MatrixOrders matrix_orders = {};
};

/// Returns the module with these modes on its only entry point, for the floating-point types that it declares, and with
/// the capabilities and extensions that they need. Throws `image::FormatError` if the module is damaged.
std::vector<std::uint32_t> with_modes(std::string_view spirv, const ShaderModes& modes);

}  // namespace weft::runtime::vulkan
