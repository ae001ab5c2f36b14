// MTLTexture, MTLSamplerState and their descriptors.
#include "objects.h"

#include <algorithm>
#include <bit>

namespace stand_in {
namespace {

struct TextureDescriptor : State {
  NSUInteger type = 2, format = 70, width = 1, height = 1, depth = 1, layers = 1, levels = 1, storage = 1, usage = 1;
};

/// A descriptor, or the state made from one.
struct Sampler : State {
  Sampling how;
  bool is_for_argument_buffers = false;
};

}  // namespace

id new_texture(const Model& model, id descriptor) {
  const auto& wanted = as<TextureDescriptor>(descriptor);
  const auto type = static_cast<TextureType>(wanted.type);
  const NSUInteger longest = std::max({wanted.width, wanted.height, wanted.depth});
  require(type == TextureType::plane || type == TextureType::layers || type == TextureType::volume,
          "it has no texture type ", wanted.type);
  require((type == TextureType::volume || wanted.depth == 1) && (type == TextureType::layers || wanted.layers == 1),
          "a texture has a depth or layers that its type lacks");
  require(longest <= (type == TextureType::volume ? 2048 : 16'384) && wanted.layers <= 2048, "a texture is too large");
  require(wanted.levels >= 1 && wanted.levels <= static_cast<NSUInteger>(std::bit_width(longest)),
          "a texture has too many levels");
  require(wanted.storage == 2 && wanted.usage == usage_read, "it has only private textures that kernels read");

  auto* const texture = new Texture;
  texture->model = &model;
  texture->format_number = wanted.format;
  texture->image.type = type;
  texture->image.format = PixelFormat::from(wanted.format);
  for (NSUInteger level = 0; level < wanted.levels; ++level) {
    const auto side = [&](NSUInteger full) { return std::max(full >> level, 1UL); };
    const std::array size{side(wanted.width), side(wanted.height), side(wanted.depth) * wanted.layers};
    const std::size_t bytes = size[0] * size[1] * size[2] * texture->image.format.bytes();
    texture->image.levels.push_back(std::make_shared<Level>(Level{size, std::vector(bytes, std::byte{0xa5})}));
  }
  return create("MTLTexture", texture);
}

id new_sampler(id descriptor) {
  auto* const sampler = new Sampler;
  sampler->how = as<Sampler>(descriptor).how;
  sampler->is_for_argument_buffers = as<Sampler>(descriptor).is_for_argument_buffers;
  return create("MTLSamplerState", sampler);
}

}  // namespace stand_in

using namespace stand_in;

@interface MTLTextureDescriptor : NSObject
@end

@implementation MTLTextureDescriptor
- (id)init {
  delete std::exchange(state, new TextureDescriptor);
  return self;
}
- (void)setTextureType:(NSUInteger)value {
  as<TextureDescriptor>(self).type = value;
}
- (void)setPixelFormat:(NSUInteger)value {
  as<TextureDescriptor>(self).format = value;
}
- (void)setWidth:(NSUInteger)value {
  as<TextureDescriptor>(self).width = value;
}
- (void)setHeight:(NSUInteger)value {
  as<TextureDescriptor>(self).height = value;
}
- (void)setDepth:(NSUInteger)value {
  as<TextureDescriptor>(self).depth = value;
}
- (void)setArrayLength:(NSUInteger)value {
  as<TextureDescriptor>(self).layers = value;
}
- (void)setMipmapLevelCount:(NSUInteger)value {
  as<TextureDescriptor>(self).levels = value;
}
- (void)setStorageMode:(NSUInteger)value {
  as<TextureDescriptor>(self).storage = value;
}
- (void)setUsage:(NSUInteger)value {
  as<TextureDescriptor>(self).usage = value;
}
@end

@interface MTLTexture : NSObject
@end

@implementation MTLTexture
- (MTLResourceID)gpuResourceID {
  return {reinterpret_cast<std::uint64_t>(&as<Texture>(self).image)};
}
- (id)newTextureViewWithPixelFormat:(NSUInteger)format
                        textureType:(NSUInteger)type
                             levels:(NSRange)levels
                             slices:(NSRange)slices {
  const Texture& whole = as<Texture>(self);
  const Image& image = whole.image;
  require(format == whole.format_number && static_cast<TextureType>(type) == image.type,
          "a view has another format or type");
  require(slices.location == 0 && slices.length == (image.type == TextureType::layers ? image.levels[0]->size[2] : 1),
          "it has only views of all slices");
  require(levels.length != 0 && levels.location + levels.length <= image.levels.size(), "a view passes the last level");
  auto* const view = new Texture;
  view->model = whole.model;
  view->format_number = format;
  view->image.type = image.type;
  view->image.format = image.format;
  view->image.levels.assign(&image.levels[levels.location], &image.levels[levels.location] + levels.length);
  return create("MTLTexture", view);
}
@end

@interface MTLSamplerDescriptor : NSObject
@end

@implementation MTLSamplerDescriptor
- (id)init {
  delete std::exchange(state, new Sampler);
  return self;
}
- (void)setMinFilter:(NSUInteger)value {
  as<Sampler>(self).how.min_filter = value;
}
- (void)setMagFilter:(NSUInteger)value {
  as<Sampler>(self).how.mag_filter = value;
}
- (void)setMipFilter:(NSUInteger)value {
  as<Sampler>(self).how.mip_filter = value;
}
- (void)setSAddressMode:(NSUInteger)value {
  as<Sampler>(self).how.edges[0] = value;
}
- (void)setTAddressMode:(NSUInteger)value {
  as<Sampler>(self).how.edges[1] = value;
}
- (void)setRAddressMode:(NSUInteger)value {
  as<Sampler>(self).how.edges[2] = value;
}
- (void)setSupportArgumentBuffers:(BOOL)value {
  as<Sampler>(self).is_for_argument_buffers = value;
}
@end

@interface MTLSamplerState : NSObject
@end

@implementation MTLSamplerState
- (MTLResourceID)gpuResourceID {
  require(as<Sampler>(self).is_for_argument_buffers, "a sampler in a buffer needs supportArgumentBuffers");
  return {reinterpret_cast<std::uint64_t>(&as<Sampler>(self).how)};
}
@end
