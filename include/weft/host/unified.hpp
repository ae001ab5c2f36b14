// Gives standard containers memory that has one address for the host and for kernels.
#pragma once

#include <weft/contract/unified.hpp>
#include <weft/host/queue.hpp>

#include <type_traits>

namespace weft {

/// An allocator of unified memory, so that kernels can use a container's elements and follow the pointers among them.
/// The host may use the memory whenever all work that touches it has finished. It needs `feature::unified_memory`.
template <class T> class unified_allocator {
 public:
  /// The type of an element.
  using value_type = T;
  /// A container that is moved to keeps the memory of its source, even on another device.
  using propagate_on_container_move_assignment = std::true_type;
  /// Containers on different devices can be swapped.
  using propagate_on_container_swap = std::true_type;

  /// Allocates for the default device.
  unified_allocator() = default;
  /// Allocates for a device.
  unified_allocator(const weft::device& owner) noexcept : device_(owner) {}
  /// Allocates for a queue's device.
  unified_allocator(const queue& q) noexcept : device_(q.device()) {}
  /// Allocates for the same device as `other`.
  template <class U> unified_allocator(const unified_allocator<U>& other) noexcept : device_(other.device()) {}

  /// Returns the device whose kernels can use the memory.
  weft::device device() const noexcept { return device_; }

  /// Returns memory for `count` elements. Throws `weft::error` if it cannot.
  T* allocate(std::size_t count) const { return static_cast<T*>(allocate_bytes(count, sizeof(T), alignof(T))); }
  /// Frees memory. It stays valid for the work that has already been submitted.
  void deallocate(T* start, std::size_t /*count*/) const noexcept {
    detail::abi::free_unified_block(detail::access::handle(device_),
                                    const_cast<void*>(static_cast<const volatile void*>(start)));
  }

  /// Two allocators are equal if they have the same device.
  template <class U> bool operator==(const unified_allocator<U>& other) const noexcept {
    return device_ == other.device();
  }

 private:
  friend class unified_resource;

  void* allocate_bytes(std::size_t count, std::size_t size, std::size_t alignment) const {
    void* block = nullptr;
    detail::check(detail::abi::allocate_unified_block(detail::access::handle(device_), count, size, alignment, &block));
    return block;
  }

  weft::device device_;
};

template <class T> inline constexpr bool detail::is_unified_allocator<unified_allocator<T>> = true;

}  // namespace weft
