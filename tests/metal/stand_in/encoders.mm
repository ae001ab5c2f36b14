// Compute and blit encoders, with the checks of Metal's validation layer.
#include "commands.h"

#include <algorithm>
#include <cstring>

namespace stand_in {
namespace {

constexpr std::size_t max_inline_bytes = 4095;

struct Encoder : State {
  explicit Encoder(std::shared_ptr<Work> target) : work(std::move(target)) { work->is_encoding = true; }
  ~Encoder() override { require(work == nullptr, "an encoder is released without endEncoding"); }

  Buffer& own(id buffer) const {
    require(&as<Buffer>(buffer).model == work->model, "a buffer is of another device");
    return as<Buffer>(buffer);
  }

  std::byte* blit_range(id object, NSUInteger offset, NSUInteger size) const {
    const Buffer& buffer = own(object);
    require(offset % 4 == 0 && size % 4 == 0, "on macOS a blit's offsets and size must be multiples of 4");
    require(size != 0 && offset + size <= buffer.length, "a blit is empty or passes the end of its buffer");
    work->references.emplace_back(object);
    return buffer.bytes + offset;
  }

  /// Encodes a copy between a buffer and a box of a texture's level.
  void blit_texels(id object, NSUInteger offset, NSUInteger row_pitch, NSUInteger plane_pitch, id texture,
                   NSUInteger slice, NSUInteger level_number, MTLOrigin origin, MTLSize size,
                   bool is_to_texture) const {
    const Image& image = as<Texture>(texture).image;
    require(as<Texture>(texture).model == work->model, "a texture is of another device");
    require(level_number < image.levels.size(), "a texture has no level ", level_number);
    require(image.type == TextureType::volume ? slice == 0 : origin.z == 0 && size.depth == 1,
            "a blit mixes slices and depth");
    const std::shared_ptr<Level> level = image.levels[level_number];
    origin.z += slice;
    require(origin.x + size.width <= level->size[0] && origin.y + size.height <= level->size[1] &&
                origin.z + size.depth <= level->size[2],
            "a blit passes the end of its texture");
    const std::size_t texel = image.format.bytes(), row = size.width * texel;
    require(offset % texel == 0 && row_pitch % texel == 0 && row_pitch >= row,
            "a blit's offset or pitch does not suit its texels");
    require(size.depth > 1 ? plane_pitch >= row_pitch * size.height : plane_pitch == 0,
            "a blit has the wrong bytes per image");
    const Buffer& buffer = own(object);
    require(offset + (size.depth - 1) * plane_pitch + size.height * row_pitch <= buffer.length,
            "a blit passes the end of its buffer");
    work->references.emplace_back(object);
    work->steps.emplace_back([=, start = buffer.bytes + offset] {
      for (std::size_t z = 0; z < size.depth; ++z) {
        for (std::size_t y = 0; y < size.height; ++y) {
          std::byte* const flat = start + z * plane_pitch + y * row_pitch;
          std::byte* const texels =
              &level->bytes[(((origin.z + z) * level->size[1] + origin.y + y) * level->size[0] + origin.x) * texel];
          std::memcpy(is_to_texture ? texels : flat, is_to_texture ? flat : texels, row);
        }
      }
    });
  }

  std::shared_ptr<Work> work;  ///< null once it has ended
};

template <class Kind = Encoder> Kind& active(id encoder) {
  require(as<Kind>(encoder).work != nullptr, "an encoder is used after endEncoding");
  return as<Kind>(encoder);
}

struct Binding {
  std::byte* start = nullptr;
  std::size_t offset = 0, length = 0;
  std::shared_ptr<std::vector<std::byte>> inline_bytes;
};

struct ComputeEncoder : Encoder {
  using Encoder::Encoder;

  void check_buffers(const Kernel& kernel) const {
    for (const BufferParameter& parameter : kernel.buffers) {
      const Binding& bound = bindings[parameter.index];
      require(bound.start != nullptr, "missing buffer binding at index ", parameter.index);
      require(bound.length >= parameter.min_bytes, "the binding at index ", parameter.index, " has ", bound.length,
              " bytes, but its argument has ", parameter.min_bytes);
      require(!parameter.is_written || !bound.inline_bytes, "bytes are bound at index ", parameter.index,
              ", which is writable");
      const std::size_t alignment = parameter.is_constant ? work->model->constant_alignment : 4;
      require(bound.offset % alignment == 0, "the offset at index ", parameter.index, " must be a multiple of ",
              alignment);
      // A binding has no end, so only equal starts are certain to overlap. `__restrict` says that the accesses do not.
      for (const BufferParameter& other : kernel.buffers)
        require(&other == &parameter || bindings[other.index].start != bound.start || !parameter.is_written ||
                    parameter.is_restricted || other.is_restricted,
                "the buffers at indices ", parameter.index, " and ", other.index, " alias");
    }
  }

  void check_group_memory(const Kernel& kernel) const {
    for (const std::size_t index : kernel.group_memories)
      require(group_memory_bytes[index] != 0, "missing threadgroup memory binding at index ", index);
    std::size_t total = kernel.static_group_bytes;
    for (const std::size_t bytes : group_memory_bytes) total += bytes;
    require(total <= work->model->group_memory_bytes, "the threadgroup memory has ", total, " bytes, and the limit is ",
            work->model->group_memory_bytes);
  }

  void dispatch(MTLSize groups, MTLSize size) {
    require(pipeline.get() != nullptr, "a dispatch has no pipeline");
    const Pipeline& code = as<Pipeline>(pipeline.get());
    const NSUInteger threads = size.width * size.height * size.depth;
    require(threads != 0 && groups.width * groups.height * groups.depth != 0, "a dispatch is empty");
    require(threads <= code.max_threads, "a threadgroup has ", threads, " threads, and the pipeline's limit is ",
            code.max_threads);
    require(std::max({groups.width * size.width, groups.height * size.height, groups.depth * size.depth}) <= UINT32_MAX,
            "a grid's threads do not fit 32 bits");
    check_buffers(*code.kernel);
    check_group_memory(*code.kernel);

    const auto narrow = [](MTLSize wide) {
      return Extent{static_cast<std::uint32_t>(wide.width), static_cast<std::uint32_t>(wide.height),
                    static_cast<std::uint32_t>(wide.depth)};
    };
    Dispatch job{code.kernel.get(), code.function_constants, code.model->simd_width, narrow(groups), narrow(size), {},
                 group_memory_bytes};
    std::ranges::transform(bindings, job.buffers.begin(),
                           [](const Binding& bound) { return reinterpret_cast<std::uint64_t>(bound.start); });
    work->steps.emplace_back([job, keeps_bytes = bindings] { run(job); });
  }

  /// Metal does not retain these, so one that is released too soon is found when the step runs.
  void change_residency(std::vector<std::pair<id, NSUInteger>> buffers, int change) const {
    work->steps.emplace_back([buffers = std::move(buffers), change] {
      for (const auto& [buffer, usage] : buffers) {
        if (auto* const texture = dynamic_cast<Texture*>(state_of(buffer))) {
          texture->image.readers += change;
        } else {
          as<Buffer>(buffer).change_residency(usage, change);
        }
      }
    });
  }

  Strong pipeline;
  std::array<Binding, max_buffers> bindings;
  std::array<std::size_t, max_group_memories> group_memory_bytes = {};
  std::vector<std::pair<id, NSUInteger>> residents;
};

}  // namespace

id new_compute_encoder(std::shared_ptr<Work> work) {
  return create("MTLComputeCommandEncoder", new ComputeEncoder(std::move(work)));
}
id new_blit_encoder(std::shared_ptr<Work> work) {
  return create("MTLBlitCommandEncoder", new Encoder(std::move(work)));
}

}  // namespace stand_in

using namespace stand_in;

@interface MTLCommandEncoder : NSObject
- (void)endEncoding;
@end

@implementation MTLCommandEncoder
- (void)endEncoding {
  std::exchange(active(self).work, nullptr)->is_encoding = false;
}
@end

@interface MTLComputeCommandEncoder : MTLCommandEncoder
@end

@implementation MTLComputeCommandEncoder
- (void)setComputePipelineState:(id)pipeline {
  auto& encoder = active<ComputeEncoder>(self);
  require(as<Pipeline>(pipeline).model == encoder.work->model, "a pipeline is of another device");
  encoder.pipeline = encoder.work->references.emplace_back(pipeline);
}
- (void)setBuffer:(id)object offset:(NSUInteger)offset atIndex:(NSUInteger)index {
  auto& encoder = active<ComputeEncoder>(self);
  require(index < max_buffers, "buffer index ", index, " must be below 31");
  const Buffer& buffer = encoder.own(object);
  require(offset < buffer.length, "a binding's offset is past the end of its buffer");
  encoder.work->references.emplace_back(object);
  encoder.bindings[index] = {buffer.bytes + offset, offset, buffer.length - offset, nullptr};
}
- (void)setBytes:(const void*)bytes length:(NSUInteger)length atIndex:(NSUInteger)index {
  require(index < max_buffers, "buffer index ", index, " must be below 31");
  require(length != 0 && length <= max_inline_bytes, "setBytes is for less than 4 KB, not ", length, " bytes");
  const auto* const first = static_cast<const std::byte*>(bytes);
  const auto copy = std::make_shared<std::vector<std::byte>>(first, first + length);
  active<ComputeEncoder>(self).bindings[index] = {copy->data(), 0, length, copy};
}
- (void)setThreadgroupMemoryLength:(NSUInteger)length atIndex:(NSUInteger)index {
  require(index < max_group_memories, "threadgroup index ", index, " must be below 31");
  require(length % 16 == 0, "a threadgroup memory length must be a multiple of 16");
  active<ComputeEncoder>(self).group_memory_bytes[index] = length;
}
- (void)useResources:(const id*)resources count:(NSUInteger)count usage:(NSUInteger)usage {
  auto& encoder = active<ComputeEncoder>(self);
  require(usage != 0 && usage <= (usage_read | usage_write), "a buffer's usage is read, write or both");
  std::vector<std::pair<id, NSUInteger>> added;
  for (NSUInteger i = 0; i < count; ++i) {
    if (const auto* const texture = dynamic_cast<Texture*>(state_of(resources[i]))) {
      require(texture->model == encoder.work->model && usage == usage_read,
              "a texture is of another device, or is written");
    } else {
      encoder.own(resources[i]);
    }
    encoder.residents.push_back(added.emplace_back(resources[i], usage));
  }
  encoder.change_residency(std::move(added), 1);
}
- (void)dispatchThreadgroups:(MTLSize)groups threadsPerThreadgroup:(MTLSize)size {
  active<ComputeEncoder>(self).dispatch(groups, size);
}
- (void)endEncoding {
  auto& encoder = active<ComputeEncoder>(self);
  if (!encoder.residents.empty()) encoder.change_residency(std::move(encoder.residents), -1);
  [super endEncoding];
}
@end

@interface MTLBlitCommandEncoder : MTLCommandEncoder
@end

@implementation MTLBlitCommandEncoder
- (void)copyFromBuffer:(id)source
          sourceOffset:(NSUInteger)sourceOffset
              toBuffer:(id)target
     destinationOffset:(NSUInteger)targetOffset
                  size:(NSUInteger)size {
  const Encoder& encoder = active(self);
  std::byte *const from = encoder.blit_range(source, sourceOffset, size), *const to = encoder.blit_range(
                                                                              target, targetOffset, size);
  require(from + size <= to || to + size <= from, "a blit's source and destination overlap");
  encoder.work->steps.emplace_back([to, from, size] { std::memcpy(to, from, size); });
}
- (void)copyFromBuffer:(id)buffer
           sourceOffset:(NSUInteger)offset
      sourceBytesPerRow:(NSUInteger)row
    sourceBytesPerImage:(NSUInteger)plane
             sourceSize:(MTLSize)size
              toTexture:(id)texture
       destinationSlice:(NSUInteger)slice
       destinationLevel:(NSUInteger)level
      destinationOrigin:(MTLOrigin)origin {
  active(self).blit_texels(buffer, offset, row, plane, texture, slice, level, origin, size, true);
}
- (void)copyFromTexture:(id)texture
                 sourceSlice:(NSUInteger)slice
                 sourceLevel:(NSUInteger)level
                sourceOrigin:(MTLOrigin)origin
                  sourceSize:(MTLSize)size
                    toBuffer:(id)buffer
           destinationOffset:(NSUInteger)offset
      destinationBytesPerRow:(NSUInteger)row
    destinationBytesPerImage:(NSUInteger)plane {
  active(self).blit_texels(buffer, offset, row, plane, texture, slice, level, origin, size, false);
}
- (void)fillBuffer:(id)buffer range:(NSRange)range value:(std::uint8_t)value {
  const Encoder& encoder = active(self);
  std::byte* const to = encoder.blit_range(buffer, range.location, range.length);
  encoder.work->steps.emplace_back([to, range, value] { std::memset(to, value, range.length); });
}
@end
