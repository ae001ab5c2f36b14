// Turns light into what a screen shows.
#pragma once

#include "vec3.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace tracer {

/// Rolls highlights off as film does, then applies a display's gamma.
inline std::uint8_t to_display(float light) {
  const float exposed = 1 - std::exp(-1.3f * std::max(0.f, light));
  return static_cast<std::uint8_t>(std::round(255 * std::pow(exposed, 1 / 2.2f)));
}

/// The bytes red, green, blue and alpha, from the lowest.
inline std::uint32_t to_rgba(Vec3 light) {
  return to_display(light.x) | to_display(light.y) << 8 | to_display(light.z) << 16 | 0xff000000U;
}

}  // namespace tracer
