// A camera that circles the still life.
#pragma once

#include "../still_life.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace tracer {

/// How far the visitor has moved from the usual camera.
struct Orbit {
  float turn = 0, tilt = 0;  ///< in radians
  float zoom = 1;            ///< a factor of the distance

  friend bool operator==(const Orbit&, const Orbit&) = default;
};

inline Camera camera_in(const Orbit& orbit, std::span<const Sphere> spheres, std::uint32_t width,
                        std::uint32_t height) {
  const Camera usual = still_life_camera(width, height);
  const Vec3 offset = usual.eye - usual.focus;
  const float turn = std::atan2(offset.x, offset.z) + orbit.turn;
  const float tilt = std::asin(offset.y / length(offset)) + orbit.tilt;
  const Vec3 outwards{std::sin(turn) * std::cos(tilt), std::sin(tilt), std::cos(turn) * std::cos(tilt)};
  // The camera stays in front of the lamp, which is the largest sphere.
  const Sphere& lamp = *std::ranges::max_element(spheres, {}, &Sphere::radius);
  const float distance = std::min(orbit.zoom * length(offset), distance_to(lamp, {usual.focus, outwards}) - 0.2f);
  Camera camera = still_life_camera(width, height, usual.focus + distance * outwards);
  camera.pixel_size *= orbit.zoom;
  return camera;
}

}  // namespace tracer
