// What the headers, the compiler and the runtime all know about textures.
#pragma once

#include <weft/contract/abi.hpp>

#include <cstddef>
#include <cstdint>

namespace weft {

/// How a sample is made from the texels, or the levels, around its position.
enum class filter_mode : std::uint8_t {
  nearest,  ///< The sample is the nearest one.
  linear,   ///< The sample is a blend of the neighbours, weighted by their distance.
};

/// What lies outside a texture, for a sample.
enum class edge_mode : std::uint8_t {
  clamp,   ///< The outermost texels continue.
  repeat,  ///< The texture repeats.
  mirror,  ///< The texture repeats, and every other copy is mirrored.
  border,  ///< Every channel is zero.
};

/// How a texture is sampled.
struct sampler {
  filter_mode filter = filter_mode::linear;  ///< The filter within a level. Integer texels need `nearest`.
  edge_mode edge = edge_mode::clamp;         ///< What lies outside the texture, along every axis.
  /// The filter between two levels. Integer texels always come from the nearest level.
  filter_mode level_filter = filter_mode::linear;
};

namespace detail {

enum class channel_kind : std::uint8_t { unorm, snorm, unsigned_integer, signed_integer, floating, srgb };

struct texel_format {
  channel_kind kind;
  std::uint8_t channels, channel_bytes;

  constexpr std::uint32_t bytes() const { return std::uint32_t{channels} * channel_bytes; }
  constexpr bool is_integer() const {
    return kind == channel_kind::unsigned_integer || kind == channel_kind::signed_integer;
  }
};

/// What the third axis of a texture means. A texture of one dimension is one of two with a height of 1.
enum class texture_shape : std::uint8_t { plane, layers, volume };

/// All that a kernel knows of a texture when it is compiled. Builtins take it as one constant word.
struct texture_type {
  texel_format format;
  texture_shape shape;
};

namespace abi {

struct texture;

/// Texels along x, y and the third axis.
struct texture_size {
  std::uint32_t along[3];

  constexpr std::size_t texels() const { return std::size_t{along[0]} * along[1] * along[2]; }
  /// Returns the size of the level that is `steps` levels smaller.
  constexpr texture_size halved(std::uint32_t steps, texture_shape shape) const {
    const auto half = [steps](std::uint32_t side) { return side >> steps != 0 ? side >> steps : 1; };
    return {{half(along[0]), half(along[1]), shape == texture_shape::volume ? half(along[2]) : along[2]}};
  }
};

struct texture_description {
  texture_type type;
  texture_size size;
  std::uint32_t levels;
  bool is_writable;
};

/// How a kernel uses some levels of a texture: it either samples them, or loads and stores the texels of one.
struct texture_use {
  std::uint8_t first_level, levels;
  bool is_writable;
  weft::sampler sampler;
};

/// What a kernel holds of a texture.
struct texture_handle {
  /// In software, the first level in use. Each level has no gaps, and the next one follows it. A texture in the units
  /// has a buffer too, which holds nothing, so that launches and graphs track every texture as they do buffers.
  std::byte* memory;
  std::uint64_t native;  ///< What the texture units take, or 0 in software.
  texture_size size;     ///< The size of the first level in use.
  texture_use use;
};

#pragma GCC visibility push(default)
status create_texture(queue* handle, const texture_description* described, texture** created) noexcept;
void destroy(texture* handle) noexcept;
status use_texture(texture* handle, const texture_use* use, texture_handle* found) noexcept;
/// Copies between `texels` and the box of a level that starts at `origin`, which has x first. The call has finished
/// with any host memory when it returns.
status copy_texels(queue* handle, texture* image, std::uint32_t level, const texture_size* origin, const box* texels,
                   bool is_to_texture) noexcept;
#pragma GCC visibility pop

}  // namespace abi
}  // namespace detail
}  // namespace weft
