// Textures in double precision on the host, written from Vulkan's formulas, which CUDA, OpenCL and Metal share.
#pragma once

#include "fixture.hpp"

#include <weft/texture.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace weft_test {

using Channels = std::array<double, 4>;

template <class Value> Channels channels_of(const Value& value) {
  Channels all{};
  if constexpr (requires { value[0]; }) {
    std::ranges::copy(value, all.begin());
  } else {
    all[0] = value;
  }
  return all;
}

/// What the tests need to know of a format, without the library's own tables.
template <class Texel> struct Format {
  static constexpr std::size_t channels = 1;
  using Channel = Texel;
};
template <class T, std::size_t N> struct Format<vec<T, N>> {
  static constexpr std::size_t channels = N;
  using Channel = T;
};

template <class Channel> double decoded(texel_storage<Channel> bits, std::size_t channel) {
  if constexpr (std::is_same_v<Channel, texel_storage<Channel>>) {
    return bits;
  } else {
    const double x = std::max(-1.0, bits / static_cast<double>(std::numeric_limits<decltype(bits)>::max()));
    if (!std::is_same_v<Channel, srgb8> || channel == 3) return x;
    return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
  }
}

template <class Texel> Channels decoded(const texel_storage<Texel>& texel) {
  using Channel = Format<Texel>::Channel;
  const auto bits = std::bit_cast<std::array<texel_storage<Channel>, Format<Texel>::channels>>(texel);
  Channels all{};
  for (std::size_t i = 0; i < bits.size(); ++i) all[i] = decoded<Channel>(bits[i], i);
  return all;
}

/// Returns any bits for integers, and numbers from -1 to 1 for floating point.
template <class Texel> std::vector<texel_storage<Texel>> random_texels(std::size_t count, u32 seed) {
  using Bits = texel_storage<typename Format<Texel>::Channel>;
  std::mt19937 engine(seed);
  return tabulate(count, [&](u32) {
    std::array<Bits, Format<Texel>::channels> texel;
    for (Bits& bits : texel)
      bits = std::is_integral_v<Bits> ? static_cast<Bits>(engine())
                                      : static_cast<Bits>(static_cast<float>(engine() % 4001) / 2000 - 1);
    return std::bit_cast<texel_storage<Texel>>(texel);
  });
}

struct Probe {
  vec<float, 3> position;
  u32 layer;
  float level;
};

struct ReferenceTexture {
  struct Level {
    std::array<int, 3> size;  ///< the last is a depth or a number of layers
    std::vector<Channels> texels;
  };

  std::size_t rank;
  std::vector<Level> levels = {};

  /// Returns probes up to two widths outside. None is so near the boundary of two texels or levels that either is
  /// right.
  std::vector<Probe> probes(std::size_t count, u32 seed) const {
    std::mt19937 engine(seed);
    const auto between = [&](double low, double high) {
      return static_cast<float>(low + (high - low) * engine() / 0x1p32);
    };
    const auto is_near_integer = [](double x) { return std::abs(x - std::round(x)) < 1.0 / 64; };
    std::vector<Probe> found;
    while (found.size() < count) {
      const double margin = found.size() % 4 == 0 ? 2 : 0.15;
      const Probe probe{vec<float, 3>::generate([&](std::size_t) { return between(-margin, 1 + margin); }),
                        rank == 3 ? 0 : static_cast<u32>(engine() % levels[0].size[2]),
                        between(-0.5, static_cast<double>(levels.size()))};
      bool is_clear = !is_near_integer(probe.level + 0.5);
      for (const Level& level : levels)
        for (std::size_t axis = 0; axis < rank; ++axis)
          is_clear &= !is_near_integer(double{probe.position[axis]} * level.size[axis]);
      if (is_clear) found.push_back(probe);
    }
    return found;
  }

  Channels sample(const Probe& probe, sampler how) const {
    double level = std::clamp<double>(probe.level, 0, static_cast<double>(levels.size()) - 1);
    if (how.level_filter == filter_mode::nearest) level = std::round(level);
    const auto first = static_cast<std::size_t>(level);
    Channels sum{};
    add_level(sum, levels[first], probe, how, 1 - (level - std::floor(level)));
    if (first + 1 < levels.size()) add_level(sum, levels[first + 1], probe, how, level - std::floor(level));
    return sum;
  }

 private:
  /// Returns -1 for the border.
  static int wrapped(int i, int size, edge_mode edge) {
    const auto modulo = [](int a, int b) { return (a % b + b) % b; };
    const int reflected = modulo(i, 2 * size) - size;
    switch (edge) {
      case edge_mode::clamp: return std::clamp(i, 0, size - 1);
      case edge_mode::repeat: return modulo(i, size);
      case edge_mode::mirror: return size - 1 - (reflected >= 0 ? reflected : -1 - reflected);
      default: return i >= 0 && i < size ? i : -1;
    }
  }

  void add_level(Channels& sum, const Level& level, const Probe& probe, sampler how, double share) const {
    const bool blends = how.filter == filter_mode::linear;
    for (int corner = 0; corner < (blends ? 1 << rank : 1); ++corner) {
      std::array<int, 3> at{0, 0, static_cast<int>(probe.layer)};
      double weight = share;
      for (std::size_t axis = 0; axis < rank; ++axis) {
        const double x = double{probe.position[axis]} * level.size[axis] - (blends ? 0.5 : 0),
                     fraction = x - std::floor(x);
        const int step = corner >> axis & 1;
        at[axis] = wrapped(static_cast<int>(std::floor(x)) + step, level.size[axis], how.edge);
        if (blends) weight *= step != 0 ? fraction : 1 - fraction;
      }
      if (std::ranges::min(at) < 0) continue;
      const Channels& texel = level.texels[(at[2] * level.size[1] + at[1]) * level.size[0] + at[0]];
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * texel[i];
    }
  }
};

/// Fills every level of a texture with random texels, and returns the same on the host.
template <class Texel, std::size_t Rank, layered Layered>
ReferenceTexture fill_randomly(const queue& q, texture<Texel, Rank, Layered>& image, u32 seed = 1) {
  ReferenceTexture reference{Rank};
  for (u32 level = 0; level < image.levels(); ++level) {
    const auto side = [&](u32 full) { return static_cast<int>(std::max(full >> level, 1U)); };
    const std::array size{side(image.width()), side(image.height()),
                          side(image.depth()) * static_cast<int>(image.layers())};
    const auto texels = random_texels<Texel>(size[0] * size[1] * size[2], seed + level);
    image.copy_from(q, texels, level);
    reference.levels.push_back({size, tabulate(texels.size(), [&](u32 i) { return decoded<Texel>(texels[i]); })});
  }
  return reference;
}

/// The error that texture units may have when they only convert a texel. They may decode sRGB to within half a step.
template <class Texel> double conversion_error(const device& where) {
  const bool is_srgb = std::is_same_v<typename Format<Texel>::Channel, srgb8>;
  if (std::is_integral_v<texel_value<typename Format<Texel>::Channel>>) return 0;
  return is_srgb && where.has(feature::texture_units) ? 1.15 / 255 : 2e-7;
}

/// The error of a sample that blends along this many axes, among channels from -1 to 1. Texture units have weights of
/// 8 bits, and may round each blend to the texel's own precision.
template <class Texel> double sampling_error(const device& where, std::size_t blended_axes) {
  const double rounding = sizeof(typename Format<Texel>::Channel) == 1 ? 1.0 / 255 : 1.0 / 2048;
  const double each = where.has(feature::texture_units) ? 2.0 / 256 + rounding : 2e-5;
  return conversion_error<Texel>(where) + static_cast<double>(blended_axes) * each;
}

/// Samples with every sampler that suits the format. `sample(handle, probe)` runs in the kernel.
template <class Texel, std::size_t Rank, layered Layered, class Sample>
void expect_reference_samples(const queue& q, const texture<Texel, Rank, Layered>& image,
                              const ReferenceTexture& reference, const Sample& sample) {
  using enum filter_mode;
  const std::vector<Probe> probes = reference.probes(500, 7);
  const buffer<Probe> where(q, probes);
  buffer<texel_value<Texel>> samples(q, probes.size());
  const bool is_integer = std::is_integral_v<texel_value<typename Format<Texel>::Channel>>;
  for (const edge_mode edge : {edge_mode::clamp, edge_mode::repeat, edge_mode::mirror, edge_mode::border}) {
    for (const auto& [filter, level_filter] :
         {std::pair(nearest, nearest), {linear, nearest}, {nearest, linear}, {linear, linear}}) {
      if ((level_filter == linear && (is_integer || image.levels() == 1)) || (filter == linear && is_integer)) continue;
      const sampler how{filter, edge, level_filter};
      q.for_each(probes.size(), [sample, handle = image.sampled(how), in = where.data(),
                                 out = samples.data()](std::size_t i) { out[i] = sample(handle, in[i]); });
      const auto got = q.read(samples);
      const double allowed =
          sampling_error<Texel>(q.device(), (filter == linear ? Rank : 0) + (level_filter == linear ? 1 : 0));
      EXPECT_TRUE(compare(tabulate(got.size(), [&](u32 i) { return channels_of(got[i]); }),
                          tabulate(got.size(), [&](u32 i) { return reference.sample(probes[i], how); }),
                          {.absolute = allowed}))
          << "filter " << int(filter) << ", edge " << int(edge) << ", level filter " << int(level_filter);
    }
  }
}

}  // namespace weft_test
