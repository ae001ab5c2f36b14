// A Vulkan buffer with an allocation of its own.
#pragma once

#include "runtime/backends/vulkan/context.hpp"

namespace weft::runtime::vulkan {

/// A position in a buffer, as Vulkan's commands take it.
struct BufferOffset {
  VkBuffer buffer;
  VkDeviceSize offset;
};

/// Where a buffer that kernels can access lies.
enum class Placement : std::uint8_t {
  local,
  /// In device-local memory that is dedicated to it. Only such memory gets NVIDIA's pages of 2 MiB, without which
  /// scattered reads miss the TLB.
  dedicated,
  mappable,        ///< In memory that the host can map.
  local_mappable,  ///< In device-local memory that the host can map, but may read only slowly.
};

/// Returns the best of the `allowed_types` of memory for a placement.
std::uint32_t choose_memory_type(const Context& context, std::uint32_t allowed_types, Placement placement);
bool is_device_local(const Context& context, std::uint32_t memory_type);

/// A VkBuffer and its memory. The factory functions throw `out_of_memory` if they cannot allocate.
class Buffer {
 public:
  /// Allocates memory that kernels can access.
  static Buffer on_device(const Context& context, std::size_t bytes, std::size_t alignment,
                          Placement placement = Placement::local);
  /// Allocates host memory for transfers. It is mapped and coherent, and cached if the device allows.
  static Buffer on_host(const Context& context, std::size_t bytes);

  /// Maps a mappable buffer from `on_device` wherever the driver likes, unless it is mapped already.
  void map(const Context& context);
  /// Maps such a buffer over the pages at `start`. Returns false if the driver cannot.
  bool map_at(const Context& context, Address start);
  /// Returns whether the buffer is all of its memory, so that a mapping covers nothing else.
  bool fills_its_memory() const { return size_ == memory_bytes_; }
  std::size_t device_local_bytes() const { return is_device_local_ ? size_ : 0; }

  /// Returns the device address of a buffer from `on_device`, or the host address of one from `on_host`.
  Address address() const { return address_; }
  /// Returns null if the buffer is not mapped.
  std::byte* host_bytes() const { return mapping_ != nullptr ? mapping_ + padding_ : nullptr; }
  std::size_t size() const { return size_; }
  BufferOffset at(std::size_t offset) const { return {buffer_.get(), padding_ + offset}; }

 private:
  Buffer(const Context& context, std::size_t bytes, bool on_device, Placement placement);

  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  Address address_ = 0;
  std::byte* mapping_ = nullptr;
  std::size_t size_;
  std::size_t padding_ = 0, memory_bytes_ = 0;
  bool is_device_local_ = false;
};

}  // namespace weft::runtime::vulkan
