#include "runtime/backends/metal/buffer.hpp"

#include "runtime/core/message.hpp"

#include <cstring>

namespace weft::runtime::metal {

Buffer Buffer::try_create(const Gpu& gpu, std::size_t bytes, Storage storage) {
  const AutoreleasePool pool;
  Buffer buffer;
  buffer.object_ = Owned(api().new_buffer(gpu.device.get(), bytes, static_cast<UInt>(storage)));
  buffer.storage_ = storage;
  buffer.size_ = bytes;
  if (buffer && storage != Storage::gpu_only)
    buffer.host_bytes_ = static_cast<std::byte*>(api().contents(buffer.get()));
  return buffer;
}

Buffer Buffer::create(const Gpu& gpu, std::size_t bytes, Storage storage) {
  Buffer buffer = try_create(gpu, bytes, storage);
  if (!buffer)
    fail(errc::out_of_memory, "out of memory: Metal has no buffer of ", bytes, " bytes on ", gpu.description.model);
  return buffer;
}

void Buffer::write_bytes(std::size_t offset, std::span<const std::byte> bytes) const {
  std::memcpy(host_bytes_ + offset, bytes.data(), bytes.size());
  if (storage_ != Storage::managed) return;
  const AutoreleasePool pool;
  api().did_modify(get(), {offset, bytes.size()});
}

}  // namespace weft::runtime::metal
