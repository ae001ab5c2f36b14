// Random numbers made with integers alone, so that every device draws the same ones.
#pragma once

#include "vec3.hpp"

#include <cmath>
#include <cstdint>

namespace tracer {

constexpr float full_turn = 6.2831853f;

struct Random {
  std::uint32_t state;
};

/// The finaliser of MurmurHash3: each bit of the input flips about half of the result.
inline std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6bU;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
  return bits ^ bits >> 16;
}

/// Each sample has its own sequence, so a picture does not depend on how its samples are divided up.
inline Random seeded(std::uint32_t pixel, std::uint32_t sample) { return {scramble(scramble(pixel + 1) + sample)}; }

/// In [0, 1).
inline float uniform(Random& random) {
  random.state += 0x9e3779b9U;
  return static_cast<float>(scramble(random.state) >> 8) * 0x1p-24f;
}

inline Vec3 on_circle(float radius, Random& random) {
  const float angle = full_turn * uniform(random);
  return {radius * std::cos(angle), radius * std::sin(angle), 0};
}

inline Vec3 in_unit_disc(Random& random) { return on_circle(std::sqrt(uniform(random)), random); }

inline Vec3 on_unit_sphere(Random& random) {
  const float z = 2 * uniform(random) - 1;
  return on_circle(std::sqrt(1 - z * z), random) + Vec3{0, 0, z};
}

}  // namespace tracer
