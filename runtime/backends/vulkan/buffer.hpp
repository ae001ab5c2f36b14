// A Vulkan buffer with an allocation of its own.
#pragma once

#include "runtime/backends/vulkan/context.hpp"

namespace weft::runtime::vulkan {

/// A position in a buffer, as Vulkan's commands take it.
struct BufferOffset {
  VkBuffer buffer;
  VkDeviceSize offset;
};

/// Returns the best of the `allowed_types` of memory: one on the device, or else one that the host can map.
std::uint32_t choose_memory_type(const Context& context, std::uint32_t allowed_types, bool on_device);

/// A VkBuffer and its memory. The factory functions throw `out_of_memory` if they cannot allocate.
class Buffer {
 public:
  /// Allocates memory that kernels can access: device-local memory, or host-visible memory if `is_mapped`.
  static Buffer on_device(const Context& context, std::size_t bytes, std::size_t alignment, bool is_mapped = false);
  /// Allocates host memory for transfers. It is mapped and coherent, and cached if the device allows.
  static Buffer on_host(const Context& context, std::size_t bytes);

  /// Returns the device address of a buffer from `on_device`, or the host address of one from `on_host`.
  Address address() const { return address_; }
  std::byte* host_bytes() const { return mapping_ + padding_; }
  std::size_t size() const { return size_; }
  BufferOffset at(std::size_t offset) const { return {buffer_.get(), padding_ + offset}; }

 private:
  Buffer(const Context& context, std::size_t bytes, bool on_device, bool is_mapped);

  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  Address address_ = 0;
  std::byte* mapping_ = nullptr;
  std::size_t size_;
  std::size_t padding_ = 0;
};

}  // namespace weft::runtime::vulkan
