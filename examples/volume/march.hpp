// A ray through a glowing cloud. It is plain C++, so that the benchmark can give the same code to nvcc.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define VOLUME_DEVICE __device__
#else
#define VOLUME_DEVICE
#endif

namespace volume {

struct Rgba {
  float r, g, b, a;
};

/// Returns the light that reaches a point of the picture, where both coordinates run from -1 to 1.
///
/// The cloud fills the unit cube. `density(x, y, z)` is from 0 to 1, and `palette(density)` is the colour of such gas,
/// with how much of the light it absorbs in one step.
template <class Density, class Palette>
VOLUME_DEVICE Rgba march(const Density& density, const Palette& palette, float right, float down, float step) {
  // The eye looks along z at the sphere that fits the cube.
  constexpr float distance = 1.6F, radius = 0.5F, zoom = 3.1F, towards_light = 0.02F;
  const float scale = 1 / std::sqrt(right * right + down * down + zoom * zoom);
  const float dx = right * scale, dy = down * scale, dz = zoom * scale;
  const float nearest = distance * dz, half_chord_squared = nearest * nearest - distance * distance + radius * radius;
  Rgba sum{0, 0, 0, 0};
  if (half_chord_squared <= 0) return sum;

  const float half_chord = std::sqrt(half_chord_squared);
  const int steps = static_cast<int>(2 * half_chord / step);
  for (int i = 0; i < steps && sum.a < 0.99F; ++i) {
    const float t = nearest - half_chord + static_cast<float>(i) * step;
    const float x = 0.5F + t * dx, y = 0.5F + t * dy, z = 0.5F - distance + t * dz;
    const float here = density(x, y, z);
    // Gas is lit where it thins out towards the light.
    const float lit =
        std::fmax(0.25F, 1 + 5 * (here - density(x - towards_light, y - towards_light, z - towards_light)));
    const Rgba gas = palette(here);
    const float share = (1 - sum.a) * gas.a;
    sum = {sum.r + share * lit * gas.r, sum.g + share * lit * gas.g, sum.b + share * lit * gas.b, sum.a + share};
  }
  return sum;
}

}  // namespace volume
