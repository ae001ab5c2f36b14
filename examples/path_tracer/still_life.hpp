// The picture's subject: three large spheres in a ring of marbles.
#pragma once

#include "tracer.hpp"

#include <cmath>
#include <cstdint>
#include <iterator>
#include <vector>

namespace tracer {

inline Sphere resting_at(float x, float z, float radius, Material material) {
  return {{x, radius, z}, radius, material};
}

inline std::vector<Sphere> still_life_spheres() {
  std::vector<Sphere> spheres = {
      resting_at(-2.15f, -0.4f, 1, {Surface::diffuse, {0.75f, 0.13f, 0.09f}}),
      resting_at(0, 0.3f, 1, {Surface::glass, {0.98f, 0.99f, 1}}),
      resting_at(2.15f, -0.4f, 1, {Surface::metal, {0.95f, 0.74f, 0.38f}, 0.03f}),
      // Paths find a lamp by chance, so a large one gives less noise.
      {{-8, 12, 5}, 8.5f, {Surface::light, {1.9f, 1.65f, 1.35f}}},
  };
  const Material marbles[] = {
      {Surface::diffuse, {0.06f, 0.42f, 0.5f}}, {Surface::metal, {0.9f, 0.9f, 0.92f}},
      {Surface::light, {4, 1.9f, 0.6f}},        {Surface::glass, {0.7f, 0.95f, 0.8f}},
      {Surface::diffuse, {0.85f, 0.6f, 0.1f}},  {Surface::metal, {0.9f, 0.5f, 0.38f}, 0.25f},
      {Surface::light, {0.7f, 2, 4}},           {Surface::glass, {0.75f, 0.8f, 1}},
      {Surface::diffuse, {0.85f, 0.85f, 0.8f}},
  };
  constexpr std::uint32_t count = 18;
  for (std::uint32_t i = 0; i < count; ++i) {
    Random random = seeded(i, 0);
    const float angle = full_turn * i / count;
    const float reach = 3.7f + 0.7f * uniform(random);
    const float radius = 0.2f + 0.15f * uniform(random);
    spheres.push_back(
        resting_at(reach * std::cos(angle), 0.75f * reach * std::sin(angle), radius, marbles[i % std::size(marbles)]));
  }
  return spheres;
}

inline Camera still_life_camera(std::uint32_t width, std::uint32_t height, Vec3 eye = {1.5f, 2.1f, 10}) {
  const Vec3 focus{0, 0.7f, 0.5f};
  const Vec3 forward = normalize(focus - eye);
  const Vec3 right = normalize(cross(forward, {0, 1, 0}));
  return {.eye = eye,
          .right = right,
          .up = cross(right, forward),
          .focus = focus,
          .pixel_size = 9.f / width,
          .lens_radius = 0.07f,
          .width = width,
          .height = height};
}

}  // namespace tracer
