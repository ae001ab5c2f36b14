// Unified memory for the containers of `std::pmr`.
#pragma once

#include <weft/host/unified.hpp>

#include <memory_resource>

namespace weft {

/// A memory resource that allocates as `unified_allocator` does. A `std::pmr` container passes it on to the containers
/// inside it, so one resource serves a whole nested structure.
class unified_resource : public std::pmr::memory_resource {
 public:
  /// Allocates for the default device.
  unified_resource() = default;
  /// Allocates for a device.
  explicit unified_resource(const weft::device& owner) noexcept : allocator_(owner) {}
  /// Allocates for a queue's device.
  explicit unified_resource(const queue& q) noexcept : allocator_(q) {}

  /// Returns the device whose kernels can use the memory.
  weft::device device() const noexcept { return allocator_.device(); }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return allocator_.allocate_bytes(bytes, 1, alignment);
  }
  void do_deallocate(void* start, std::size_t bytes, std::size_t /*alignment*/) override {
    allocator_.deallocate(static_cast<std::byte*>(start), bytes);
  }
  bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override {
#ifdef __cpp_rtti
    const auto* const unified = dynamic_cast<const unified_resource*>(&other);
    return unified != nullptr && unified->allocator_ == allocator_;
#else
    return this == &other;
#endif
  }

  unified_allocator<std::byte> allocator_;
};

}  // namespace weft
