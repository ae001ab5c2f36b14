// Sampling without texture units.
#pragma once

#include <weft/texture/formats.hpp>

#include <cmath>
#include <cstdint>

namespace weft::detail {

inline std::size_t texel_offset(abi::texture_size size, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  return (std::size_t{z} * size.along[1] + y) * size.along[0] + x;
}

/// The two texels along one axis that a sample blends. Both exist, and one outside a border has no weight.
struct texel_pair {
  texel_pair(float position, std::uint32_t side, sampler how) {
    // Repeating and mirroring fold the position into the texture first, so that no integer is divided.
    if (how.edge == edge_mode::repeat) position -= std::floor(position);
    if (how.edge == edge_mode::mirror) position = std::fabs(position - 2 * std::rint(position * 0.5F));
    const bool blends = how.filter == filter_mode::linear;
    const auto count = static_cast<float>(side);
    // The limits keep the conversion to an integer defined, for NaN too.
    const float scaled = std::fmin(std::fmax(position * count - (blends ? 0.5F : 0), -1.0F), count);
    const float whole = std::floor(scaled), fraction = blends ? scaled - whole : 0;
    const auto place = [&](std::int32_t at, float share, std::uint32_t& index, float& weight) {
      const bool is_inside = static_cast<std::uint32_t>(at) < side;
      const bool takes_last = (at < 0) == (how.edge == edge_mode::repeat && blends);
      index = is_inside ? static_cast<std::uint32_t>(at) : takes_last ? side - 1 : 0;
      weight = is_inside || how.edge != edge_mode::border ? share : 0;
    };
    place(static_cast<std::int32_t>(whole), 1 - fraction, indices[0], weights[0]);
    place(static_cast<std::int32_t>(whole) + 1, fraction, indices[1], weights[1]);
  }

  std::uint32_t indices[2];
  float weights[2];
};

template <class Texel, std::size_t Rank, texture_shape Shape> struct software_sampler {
  using codec = texel_codec<Texel>;
  using channels = codec::channels;

  static channels sample(const abi::texture_handle& texture, vec<float, 3> position, std::uint32_t layer) {
    return sample_in(texture.memory, texture.size, texture.use.sampler, position, layer);
  }

  static channels sample(const abi::texture_handle& texture, vec<float, 3> position, std::uint32_t layer, float level) {
    level = std::fmin(std::fmax(level, 0.0F), static_cast<float>(texture.use.levels - 1));
    if (texture.use.sampler.level_filter == filter_mode::nearest) level = std::ceil(level - 0.5F);
    const auto first = static_cast<std::uint32_t>(level);
    const float fraction = level - static_cast<float>(first);
    std::size_t skipped = 0;
    for (std::uint32_t larger = 0; larger < first; ++larger) skipped += texture.size.halved(larger, Shape).texels();
    channels sum{};
    // A loop, so that the kernel has one copy of the filter.
#pragma GCC unroll 1
    for (std::uint32_t each = first; each <= first + (fraction != 0 ? 1 : 0); ++each) {
      const abi::texture_size size = texture.size.halved(each, Shape);
      const channels found =
          sample_in(texture.memory + skipped * codec::format.bytes(), size, texture.use.sampler, position, layer);
      add(sum, found, each == first ? 1 - fraction : fraction);
      skipped += size.texels();
    }
    return sum;
  }

 private:
  static void add(channels& sum, channels term, [[maybe_unused]] float weight) {
    if constexpr (codec::format.is_integer()) {
      sum = term;
    } else {
      sum += term * weight;
    }
  }

  static channels sample_in(const std::byte* level, abi::texture_size size, sampler how, vec<float, 3> position,
                            std::uint32_t layer) {
    const texel_pair x(position[0], size.along[0], how), y(position[1], size.along[1], how),
        z(position[2], size.along[2], how);
    constexpr std::uint32_t corners = codec::format.is_integer() ? 1 : 1 << Rank;
    channels sum{};
#pragma GCC unroll 8
    for (std::uint32_t corner = 0; corner < corners; ++corner) {
      const std::uint32_t i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
      const float weight = x.weights[i] * (Rank >= 2 ? y.weights[j] : 1) * (Rank == 3 ? z.weights[k] : 1);
      // A texel with no weight may be infinite, or never written.
      if (weight == 0) continue;
      const std::size_t offset =
          texel_offset(size, x.indices[i], Rank >= 2 ? y.indices[j] : 0, Rank == 3 ? z.indices[k] : layer);
      add(sum, codec::decode(codec::read(level, offset)), weight);
    }
    return sum;
  }
};

}  // namespace weft::detail
