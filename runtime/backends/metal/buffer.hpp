// An MTLBuffer in one of the three storage modes.
#pragma once

#include "runtime/backends/metal/gpu.hpp"

namespace weft::runtime::metal {

enum class Storage : UInt {
  shared = MTLResourceStorageModeShared,    ///< one copy, in the host's memory
  managed = MTLResourceStorageModeManaged,  ///< a copy on each side
  gpu_only = MTLResourceStorageModePrivate,
};

struct BufferOffset {
  Id buffer = nullptr;
  std::size_t offset = 0;

  BufferOffset operator+(std::size_t bytes) const { return {buffer, offset + bytes}; }
};

/// A shared handle to an MTLBuffer. Metal's hazard tracking on it orders the encoders of one queue.
class Buffer {
 public:
  Buffer() = default;

  /// Returns an empty buffer if memory is exhausted.
  static Buffer try_create(const Gpu& gpu, std::size_t bytes, Storage storage);
  static Buffer create(const Gpu& gpu, std::size_t bytes, Storage storage);
  /// Creates a buffer that the host seldom writes and kernels often read.
  static Buffer for_constants(const Gpu& gpu, std::size_t bytes) {
    return create(gpu, bytes, gpu.is_unified ? Storage::shared : Storage::managed);
  }

  explicit operator bool() const { return static_cast<bool>(object_); }
  Id get() const { return object_.get(); }
  BufferOffset at(std::size_t offset) const { return {get(), offset}; }
  std::size_t size() const { return size_; }
  /// Returns the buffer's contents, or null for private storage.
  std::byte* host_bytes() const { return host_bytes_; }

  /// Writes elements for command buffers that are committed later. The storage must not be private.
  template <class T> void write(std::size_t first, std::span<const T> elements) const {
    write_bytes(first * sizeof(T), std::as_bytes(elements));
  }

 private:
  void write_bytes(std::size_t offset, std::span<const std::byte> bytes) const;

  Owned object_;
  Storage storage_ = Storage::shared;
  std::size_t size_ = 0;
  std::byte* host_bytes_ = nullptr;
};

}  // namespace weft::runtime::metal
