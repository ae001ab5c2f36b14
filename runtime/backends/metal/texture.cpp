#include "runtime/backends/metal/texture.hpp"

#include "runtime/backends/common/texture_limits.hpp"

#include <algorithm>

namespace weft::runtime::metal {
namespace {

using enum detail::channel_kind;
using detail::texture_shape;

struct Family {
  detail::channel_kind kind;
  std::uint8_t channel_bytes;
  UInt by_channels[3];  ///< for one, two and four
};

constexpr Family families[] = {
    {unorm, 1, {MTLPixelFormatR8Unorm, MTLPixelFormatRG8Unorm, MTLPixelFormatRGBA8Unorm}},
    {unorm, 2, {MTLPixelFormatR16Unorm, MTLPixelFormatRG16Unorm, MTLPixelFormatRGBA16Unorm}},
    {snorm, 1, {MTLPixelFormatR8Snorm, MTLPixelFormatRG8Snorm, MTLPixelFormatRGBA8Snorm}},
    {snorm, 2, {MTLPixelFormatR16Snorm, MTLPixelFormatRG16Snorm, MTLPixelFormatRGBA16Snorm}},
    {unsigned_integer, 1, {MTLPixelFormatR8Uint, MTLPixelFormatRG8Uint, MTLPixelFormatRGBA8Uint}},
    {unsigned_integer, 2, {MTLPixelFormatR16Uint, MTLPixelFormatRG16Uint, MTLPixelFormatRGBA16Uint}},
    {unsigned_integer, 4, {MTLPixelFormatR32Uint, MTLPixelFormatRG32Uint, MTLPixelFormatRGBA32Uint}},
    {signed_integer, 1, {MTLPixelFormatR8Sint, MTLPixelFormatRG8Sint, MTLPixelFormatRGBA8Sint}},
    {signed_integer, 2, {MTLPixelFormatR16Sint, MTLPixelFormatRG16Sint, MTLPixelFormatRGBA16Sint}},
    {signed_integer, 4, {MTLPixelFormatR32Sint, MTLPixelFormatRG32Sint, MTLPixelFormatRGBA32Sint}},
    {floating, 2, {MTLPixelFormatR16Float, MTLPixelFormatRG16Float, MTLPixelFormatRGBA16Float}},
    {floating, 4, {MTLPixelFormatR32Float, MTLPixelFormatRG32Float, MTLPixelFormatRGBA32Float}},
    {srgb, 1, {0, 0, MTLPixelFormatRGBA8Unorm_sRGB}},
};

UInt format_of(detail::texel_format format) {
  const Family* const family = std::ranges::find_if(families, [&](const Family& each) {
    return each.kind == format.kind && each.channel_bytes == format.channel_bytes;
  });
  return family->by_channels[format.channels / 2];
}

UInt type_of(texture_shape shape) {
  return std::array{MTLTextureType2D, MTLTextureType2DArray, MTLTextureType3D}[static_cast<int>(shape)];
}

UInt layers_of(detail::abi::texture_size size, texture_shape shape) {
  return shape == texture_shape::layers ? size.along[2] : 1;
}
UInt depth_of(detail::abi::texture_size size, texture_shape shape) {
  return shape == texture_shape::volume ? size.along[2] : 1;
}

}  // namespace

backend::IfSupported<std::unique_ptr<backend::Texture>> Texture::create(const Gpu& gpu, TextureTable& table,
                                                                        const Description& described) {
  const auto [format, shape] = described.type;
  // Metal has no query for these limits. Every GPU with Metal 3 has them.
  const std::uint32_t max_side = shape == texture_shape::volume ? 2048 : 16'384;
  if (described.is_writable || !backend::fits(described.size, {{max_side, max_side, 2048}}) ||
      (format.kind == floating && format.channel_bytes == 4 && !api().filters_floats(gpu.device.get())))
    return backend::unsupported;
  if (described.size.texels() * format.bytes() > gpu.max_buffer_bytes) return nullptr;

  const Owned descriptor = Owned::instance_of("MTLTextureDescriptor");
  api().set_texture_type(descriptor.get(), type_of(shape));
  api().set_pixel_format(descriptor.get(), format_of(format));
  api().set_width(descriptor.get(), described.size.along[0]);
  api().set_height(descriptor.get(), described.size.along[1]);
  api().set_depth(descriptor.get(), depth_of(described.size, shape));
  api().set_layers(descriptor.get(), layers_of(described.size, shape));
  api().set_levels(descriptor.get(), described.levels);
  api().set_storage_mode(descriptor.get(), MTLStorageModePrivate);
  api().set_usage(descriptor.get(), MTLTextureUsageShaderRead);
  Owned texture(api().new_texture(gpu.device.get(), descriptor.get()));
  if (!texture) return nullptr;
  return std::make_unique<Texture>(table, described, std::move(texture));
}

Texture::~Texture() {
  const AutoreleasePool pool;
  for (const std::uint32_t handle : handles_) table_.remove(handle);
  texture_ = {};
}

std::uint64_t Texture::create_handle(const detail::abi::texture_use& use) {
  const AutoreleasePool pool;
  const auto [format, shape] = described_.type;
  Owned view =
      use.levels == described_.levels
          ? texture_
          : Owned(api().new_texture_view(texture_.get(), format_of(format), type_of(shape),
                                         {use.first_level, use.levels}, {0, layers_of(described_.size, shape)}));
  if (!view) fail(errc::out_of_memory, "Metal cannot make a view of a texture");
  handles_.reserve(handles_.size() + 1);
  return handles_.emplace_back(table_.add(std::move(view), use.sampler));
}

void Texture::encode_copy(Commands& commands, const backend::TexelCopy& copy, BufferOffset texels) const {
  const auto [format, shape] = described_.type;
  const auto [x, y, z] = copy.origin.along;
  const Origin origin{x, y, shape == texture_shape::volume ? z : 0};
  const Size size{copy.size.along[0], copy.size.along[1], depth_of(copy.size, shape)};
  const UInt row_bytes = size.width * format.bytes(), plane_bytes = row_bytes * size.height;
  const UInt plane_pitch = size.depth > 1 ? plane_bytes : 0;
  Id encoder = commands.blit_encoder();
  for (UInt i = 0; i < layers_of(copy.size, shape); ++i) {
    const UInt layer = shape == texture_shape::layers ? z + i : 0, offset = texels.offset + i * plane_bytes;
    if (copy.is_to_texture) {
      api().copy_to_texture(encoder, texels.buffer, offset, row_bytes, plane_pitch, size, texture_.get(), layer,
                            copy.level, origin);
    } else {
      api().copy_from_texture(encoder, texture_.get(), layer, copy.level, origin, size, texels.buffer, offset,
                              row_bytes, plane_pitch);
    }
  }
  api().end_encoding(encoder);
}

}  // namespace weft::runtime::metal
