#include "sampling.hpp"

#include "reject.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace stand_in {
namespace {

using Kind = PixelFormat::Kind;
using Channels = std::array<double, 4>;

template <class T> T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

double channel_at(const std::byte* from, PixelFormat format, std::size_t channel) {
  const std::size_t size = format.channel_bytes;
  if (format.kind == Kind::floating) return size == 2 ? static_cast<float>(read<_Float16>(from)) : read<float>(from);
  std::uint32_t bits = 0;
  std::memcpy(&bits, from, size);
  const double range = std::exp2(8.0 * static_cast<double>(size)), with_sign = bits < range / 2 ? bits : bits - range;
  if (format.kind == Kind::unsigned_integer) return bits;
  if (format.kind == Kind::signed_integer) return with_sign;
  if (format.kind == Kind::snorm) return std::max(with_sign / (range / 2 - 1), -1.0);
  const double x = bits / (range - 1);
  return format.kind == Kind::unorm || channel == 3 ? x : x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
}

/// Returns -1 outside, where the edge is clamped to zero.
long wrapped(long index, long size, unsigned long edge) {
  const long in_two_copies = (index % (2 * size) + 2 * size) % (2 * size);
  switch (edge) {
    case 0: return std::clamp(index, 0L, size - 1);
    case 2: return in_two_copies % size;
    case 3: return std::min(in_two_copies, 2 * size - 1 - in_two_copies);
    case 4: return index >= 0 && index < size ? index : -1;
    default: reject("it has no address mode ", edge);
  }
}

void add_level(Channels& sum, const Image& image, const Level& level, const Sampling& how, bool blends,
               std::array<double, 3> position, double share) {
  const int axes = image.type == TextureType::volume ? 3 : 2;
  for (int corner = 0; corner < (blends ? 1 << axes : 1); ++corner) {
    std::array<long, 3> at{0, 0, std::min<long>(std::lround(position[2]), static_cast<long>(level.size[2]) - 1)};
    double weight = share;
    for (int axis = 0; axis < axes; ++axis) {
      const auto size = static_cast<long>(level.size[axis]);
      const double x = position[axis] * static_cast<double>(size) - (blends ? 0.5 : 0), first = std::floor(x);
      const double fraction = std::round((x - first) * 256) / 256;  // Hardware has weights of 8 bits.
      const int step = corner >> axis & 1;
      at[axis] = wrapped(std::lround(first) + step, size, how.edges[axis]);
      if (blends) weight *= step != 0 ? fraction : 1 - fraction;
    }
    if (std::ranges::min(at) < 0) continue;
    const std::byte* const texel =
        &level.bytes[((at[2] * level.size[1] + at[1]) * level.size[0] + at[0]) * image.format.bytes()];
    for (std::size_t i = 0; i < image.format.channels; ++i)
      sum[i] += weight * channel_at(texel + i * image.format.channel_bytes, image.format, i);
  }
}

}  // namespace

// The last digit of a format's number is its kind.
PixelFormat PixelFormat::from(unsigned long number) {
  const auto kind = static_cast<Kind>(number % 10);
  require(kind <= Kind::floating, "it has no pixel format ", number);
  switch (number / 10) {
    case 1: return {kind, 1, 1};
    case 2: return {kind, 1, 2};
    case 3: return {kind, 2, 1};
    case 5: return {kind, 1, 4};
    case 6: return {kind, 2, 2};
    case 7: return {kind, 4, 1};
    case 10: return {kind, 2, 4};
    case 11: return {kind, 4, 2};
    case 12: return {kind, 4, 4};
    default: reject("it has no pixel format ", number);
  }
}

/// `kind` is that of the kernel's channel type, and `z` is a layer in an array.
extern "C" __attribute__((visibility("default"))) std::uint32_t stand_in_sample(const Image* image, const Sampling* how,
                                                                                unsigned type, unsigned kind, float x,
                                                                                float y, float z, float level,
                                                                                unsigned channel) {
  require(image != nullptr && how != nullptr, "a kernel samples a null texture or sampler");
  require(image->readers > 0, "a kernel samples a texture that is not resident");
  const bool is_integer = image->format.kind == Kind::unsigned_integer || image->format.kind == Kind::signed_integer;
  require(static_cast<TextureType>(type) == image->type &&
              static_cast<Kind>(kind) == (is_integer ? image->format.kind : Kind::floating),
          "a texture has another type than the kernel declares");
  require(!is_integer || (how->min_filter == 0 && how->mag_filter == 0 && how->mip_filter != 2),
          "integers cannot be filtered");

  const bool blends = (level > 0 ? how->min_filter : how->mag_filter) == 1;
  double chosen =
      how->mip_filter == 0 ? 0 : std::clamp<double>(level, 0, static_cast<double>(image->levels.size()) - 1);
  if (how->mip_filter == 1) chosen = std::round(chosen);
  Channels sum{};
  for (auto each = static_cast<std::size_t>(chosen); static_cast<double>(each) < chosen + 1; ++each)
    add_level(sum, *image, *image->levels[each], *how, blends, {x, y, z},
              1 - std::abs(chosen - static_cast<double>(each)));
  return is_integer ? static_cast<std::uint32_t>(std::llround(sum[channel]))
                    : std::bit_cast<std::uint32_t>(static_cast<float>(sum[channel]));
}

}  // namespace stand_in
