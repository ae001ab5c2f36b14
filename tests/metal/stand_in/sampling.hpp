// Textures and samplers, as a kernel sees them. Their resource ids are their addresses.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace stand_in {

/// With Metal's numbers.
enum class TextureType : std::uint8_t { plane = 2, layers = 3, volume = 7 };

struct PixelFormat {
  enum class Kind : std::uint8_t {
    unorm = 0,
    srgb = 1,
    snorm = 2,
    unsigned_integer = 3,
    signed_integer = 4,
    floating = 5
  };

  /// Rejects a number that is no format of one, two or four equal channels.
  static PixelFormat from(unsigned long number);
  std::size_t bytes() const { return channels * channel_bytes; }

  Kind kind;
  std::size_t channels, channel_bytes;
};

struct Level {
  std::array<std::size_t, 3> size;  ///< the last is a depth or a number of layers
  std::vector<std::byte> bytes;
};

struct Image {
  TextureType type;
  PixelFormat format;
  std::vector<std::shared_ptr<Level>> levels;  ///< views share them
  std::atomic<int> readers = 0;                ///< the encoders that have made it resident
};

/// With Metal's numbers.
struct Sampling {
  unsigned long min_filter = 0, mag_filter = 0, mip_filter = 0;
  std::array<unsigned long, 3> edges = {};
};

}  // namespace stand_in
