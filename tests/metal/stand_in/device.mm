// MTLDevice and MTLBuffer.
#include "objects.h"

#include <sys/mman.h>
#include <cstring>

namespace stand_in {
namespace {

struct Device : State {
  explicit Device(const Model& played) : model(played) {}

  const Model& model;
};

/// An access just past the end faults.
constexpr std::size_t guard_bytes = 64 << 10;

std::byte* map_without_access(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes + guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(start != MAP_FAILED, "cannot map ", bytes, " bytes");
  return static_cast<std::byte*>(start);
}

}  // namespace

Buffer::Buffer(const Model& owner, std::size_t size, Storage mode)
    : model(owner),
      length(size),
      storage(mode),
      bytes(map_without_access(size)),
      at_gpu_address(map_without_access(size)),
      host_copy(mode == Storage::managed ? size : 0) {
  require(mmap(bytes, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) ==
                  bytes &&
              mremap(bytes, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, at_gpu_address) == at_gpu_address,
          "cannot map ", size, " bytes twice");
  change_residency(0, 0);
}

Buffer::~Buffer() {
  for (std::byte* start : {bytes, at_gpu_address}) munmap(start, length + guard_bytes);
}

void Buffer::change_residency(NSUInteger usage, int change) {
  const std::lock_guard lock(mutex);
  if ((usage & usage_read) != 0) readers += change;
  if ((usage & usage_write) != 0) writers += change;
  mprotect(at_gpu_address, length, (readers != 0 ? PROT_READ : PROT_NONE) | (writers != 0 ? PROT_WRITE : PROT_NONE));
}

}  // namespace stand_in

using namespace stand_in;

STAND_IN_EXPORT id MTLCopyAllDevices() {
  static const Array& devices = *[] {
    auto* const all = new Array;
    const char* const wanted = std::getenv("METAL_STAND_IN_GPUS");
    for (const Model& model : models)
      if (std::strstr(wanted != nullptr ? wanted : "apple", model.key) != nullptr)
        all->objects.push_back(create("MTLDevice", new Device(model)));
    return all;
  }();
  auto* const copy = new Array;
  copy->objects = devices.objects;
  return create("NSArray", copy);
}

@interface MTLDevice : NSObject
@end

@implementation MTLDevice
- (id)name {
  return make_string(as<Device>(self).model.name);
}
- (BOOL)supportsFamily:(NSInteger)family {
  const Model& model = as<Device>(self).model;
  return family == 5001 ? model.has_metal3 && system_version() >= 13 : family > 1000 && family <= model.apple_family;
}
- (BOOL)hasUnifiedMemory {
  return as<Device>(self).model.is_unified;
}
- (std::uint64_t)recommendedMaxWorkingSetSize {
  return memory_bytes;
}
- (NSUInteger)maxBufferLength {
  return max_buffer_bytes;
}
- (MTLSize)maxThreadsPerThreadgroup {
  return {max_group_threads, max_group_threads, max_group_threads};
}
- (NSUInteger)maxThreadgroupMemoryLength {
  return as<Device>(self).model.group_memory_bytes;
}
- (id)newBufferWithLength:(NSUInteger)length options:(NSUInteger)options {
  require(length != 0 && length <= max_buffer_bytes, "a buffer cannot have ", length, " bytes");
  require(options == 0 || options == 16 || options == 32, "the options of a buffer are not a storage mode alone");
  return create("MTLBuffer", new Buffer(as<Device>(self).model, length, Storage{options}));
}
- (BOOL)supports32BitFloatFiltering {
  return as<Device>(self).model.apple_family != 0;  // Metal promises it for no GPU, so the others play one without.
}
- (id)newTextureWithDescriptor:(id)descriptor {
  return new_texture(as<Device>(self).model, descriptor);
}
- (id)newSamplerStateWithDescriptor:(id)descriptor {
  return new_sampler(descriptor);
}
- (id)newCommandQueueWithMaxCommandBufferCount:(NSUInteger)count {
  return new_queue(as<Device>(self).model, count);
}
- (id)newLibraryWithSource:(id)source options:(id)options error:(id*)error {
  return new_library(as<Device>(self).model, text_of(source), options, error);
}
- (id)newLibraryWithURL:(id)url error:(id*)error {
  return load_library(as<Device>(self).model, text_of(url, "NSURL"), error);
}
- (id)newComputePipelineStateWithDescriptor:(id)descriptor
                                    options:(NSUInteger)options
                                 reflection:(id*)reflection
                                      error:(id*)error {
  require(options == 0 && reflection == nullptr, "it has no reflection");
  return new_pipeline(as<Device>(self).model, descriptor, error);
}
@end

@interface MTLBuffer : NSObject
@end

@implementation MTLBuffer
- (void*)contents {
  Buffer& buffer = as<Buffer>(self);
  require(buffer.storage != Storage::gpu_only, "a private buffer has no contents for the host");
  return buffer.storage == Storage::managed ? buffer.host_copy.data() : buffer.bytes;
}
- (std::uint64_t)gpuAddress {
  return reinterpret_cast<std::uint64_t>(as<Buffer>(self).at_gpu_address);
}
- (void)didModifyRange:(NSRange)range {
  Buffer& buffer = as<Buffer>(self);
  require(buffer.storage == Storage::managed, "didModifyRange: is only for managed buffers");
  require(range.location + range.length <= buffer.length, "didModifyRange: passes the end of the buffer");
  std::memcpy(buffer.bytes + range.location, buffer.host_copy.data() + range.location, range.length);
}
@end
