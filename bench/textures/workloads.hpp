// The code that Weft, nvcc and the host all compile. Each workload gives a thread one pixel to compute.
#pragma once

#include "volume/march.hpp"

#include <cstdint>

namespace bench {

enum class TextureWorkload : std::uint8_t { rotation, ray_march };

/// The textures' texels on the host, from which the peer makes its own.
struct TextureData {
  const std::uint8_t *image, *cloud;  ///< four channels, and one
  const float* palette;               ///< four channels
  std::uint32_t image_side, cloud_side, palette_size;
};

struct TextureJob {
  TextureWorkload workload;
  std::uint32_t* pixels;
  std::uint32_t side, group_width, group_height;
  float step;
};

VOLUME_DEVICE inline std::uint32_t pack(volume::Rgba colour) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): no colour is negative
  const auto byte = [](float x) { return static_cast<std::uint32_t>(std::fmin(x, 1.0F) * 255 + 0.5F); };
  return byte(colour.r) | byte(colour.g) << 8 | byte(colour.b) << 16 | byte(colour.a) << 24;
}

/// `textures` has the functions `image(u, v)`, `density(x, y, z)` and `palette(density)`.
template <TextureWorkload Which, class Textures>
VOLUME_DEVICE std::uint32_t pixel_at(const Textures& textures, std::uint32_t column, std::uint32_t row, float pixel,
                                     float step) {
  const float x = (static_cast<float>(column) + 0.5F) * pixel - 0.5F,
              y = (static_cast<float>(row) + 0.5F) * pixel - 0.5F;
  if constexpr (Which == TextureWorkload::rotation) {
    constexpr float cosine = 0.8F, sine = 0.6F;
    return pack(textures.image(x * cosine - y * sine + 0.5F, x * sine + y * cosine + 0.5F));
  } else {
    const volume::Rgba light = volume::march([&](float u, float v, float w) { return textures.density(u, v, w); },
                                             [&](float gas) { return textures.palette(gas); }, 2 * x, 2 * y, step);
    return pack({light.r / 4, light.g / 4, light.b / 4, light.a});
  }
}

}  // namespace bench
