// The cloud's textures, and the kernel that renders them.
#pragma once

#include "march.hpp"

#include <weft/texture.hpp>

#include <algorithm>
#include <random>
#include <vector>

namespace volume {

using Density = weft::texture<weft::unorm8, 3>;
using Palette = weft::texture<weft::vec<float, 4>, 1>;

/// Makes a ball of fractal noise. Each octave samples one small texture of random numbers, which repeats.
inline Density make_cloud(const weft::queue& q, std::size_t side) {
  constexpr std::size_t noise_side = 16;
  std::vector<std::uint8_t> bytes(noise_side * noise_side * noise_side);
  std::ranges::generate(bytes, [random = std::mt19937(5)]() mutable { return static_cast<std::uint8_t>(random()); });
  const Density noise(q, {.width = noise_side, .height = noise_side, .depth = noise_side}, bytes);

  Density cloud(q, {.width = side, .height = side, .depth = side, .writable = true});
  const auto random = noise.sampled({.edge = weft::edge_mode::repeat});
  q.for_each(cloud.extents(), [random, out = cloud.writable()](std::size_t z, std::size_t y, std::size_t x) {
    const auto position = (weft::vec{x, y, z}.cast<float>() + 0.5F) / static_cast<float>(out.width());
    float sum = 0, weight = 0.5F;
    auto at = position * 0.4F;
    for (int octave = 0; octave < 6; ++octave) {
      sum += weight * random.sample(at);
      weight *= 0.55F;
      at = weft::vec{at[1] + 0.3F * at[2], at[2] - 0.3F * at[0], at[0] + 0.3F * at[1]} * 2.F;
    }
    out.store({x, y, z}, 2.4F * sum - 0.4F - 5.2F * dot(position - 0.5F, position - 0.5F));
  });
  return cloud;
}

/// Thin gas is blue and faint, and dense gas is hot and opaque.
inline Palette make_palette(const weft::queue& q, float step) {
  std::vector<weft::vec<float, 4>> colours{{0, 0, 0, 0},           {0, 0, 0, 0},           {0.05F, 0.15F, 0.9F, 2},
                                           {0.2F, 0.2F, 0.9F, 5},  {0.9F, 0.1F, 0.3F, 14}, {1.8F, 0.4F, 0.05F, 40},
                                           {2.6F, 1.3F, 0.2F, 70}, {3, 2.6F, 1.6F, 90}};
  for (weft::vec<float, 4>& colour : colours) colour[3] = 1 - std::exp(-colour[3] * step);
  return {q, {.width = colours.size()}, colours};
}

struct Renderer {
  weft::sampled_texture<weft::unorm8, 3> density;
  weft::sampled_texture<weft::vec<float, 4>, 1> palette;
  float step;

  Rgba operator()(float right, float down) const {
    const auto colour_of = [&](float gas) { return std::bit_cast<Rgba>(palette.sample(gas)); };
    return march([&](float x, float y, float z) { return density.sample({x, y, z}); }, colour_of, right, down, step);
  }
};

}  // namespace volume
