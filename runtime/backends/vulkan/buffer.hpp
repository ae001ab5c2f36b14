// A Vulkan buffer with an allocation of its own.
#pragma once

#include "runtime/backends/vulkan/context.hpp"

namespace weft::runtime::vulkan {

/// A place in a buffer, as commands name it.
struct Place {
  VkBuffer buffer;
  VkDeviceSize offset;
};

/// The factories throw `out_of_memory`.
class Buffer {
 public:
  /// In the device's own memory, where kernels can reach it; or, if it `is_mapped`, where the host can too.
  static Buffer on_device(const Context& context, std::size_t bytes, std::size_t alignment, bool is_mapped = false);
  /// Mapped and coherent, and cached if the device allows.
  static Buffer on_host(const Context& context, std::size_t bytes);

  /// The device's address of one `on_device`, and the host's of one `on_host`.
  Address address() const { return address_; }
  std::byte* host_bytes() const { return mapping_ + padding_; }
  std::size_t size() const { return size_; }
  Place at(std::size_t offset) const { return {buffer_.get(), padding_ + offset}; }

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
