// Memory that the host can read and a device reaches quickly.
#pragma once

#include <weft/host/unpooled.hpp>

namespace weft {

/// An array in page-locked host memory. Copies between it and its device run at the speed of the bus, and never make
/// the host wait.
template <class T> class pinned_buffer : public unpooled_range<T> {
 public:
  /// Creates an empty buffer.
  pinned_buffer() = default;

  /// Allocates `size` uninitialised elements that are page-locked for the queue's device.
  pinned_buffer(const queue& q, size_argument size) {
    detail::check(detail::abi::allocate_pinned(detail::handle_of(q), size, sizeof(T), &this->lease_, &this->data_));
    this->size_ = size;
  }

  /// Returns a pointer to the first element.
  T* begin() noexcept { return this->data(); }
  const T* begin() const noexcept { return this->data(); }
  /// Returns a pointer past the last element.
  T* end() noexcept { return begin() + this->size_; }
  const T* end() const noexcept { return begin() + this->size_; }
  /// Returns the element at `index`.
  T& operator[](std::size_t index) noexcept { return begin()[index]; }
  const T& operator[](std::size_t index) const noexcept { return begin()[index]; }
};

/// Keeps an existing host range page-locked for as long as the object lives, on the targets that can do so: `cuda` and
/// `rocm`. It can be moved but not copied.
class page_lock : unpooled_range<std::byte> {
 public:
  /// Creates an object that locks nothing.
  page_lock() = default;

  /// Locks the pages of a host range for the queue's device, if the device can do so.
  template <contiguous_storage Range>
    requires(!any_buffer<Range> && borrowable_as<Range, element_type_of<Range>>)
  page_lock(const queue& q, Range&& range) {
    const auto locked = detail::span_of(range);
    detail::check(detail::abi::lock_pages(detail::handle_of(q), locked.data(), locked.size_bytes(), &lease_));
  }

  /// Returns whether the object holds a lock.
  bool is_locked() const noexcept { return lease_ != nullptr; }
};

/// A buffer that the host can use too, whenever all work that touches it has finished. It needs
/// `feature::unified_memory`.
template <class T> class unified_buffer : public unpooled_buffer<T> {
 public:
  /// Creates an empty buffer.
  unified_buffer() = default;

  /// Allocates `size` uninitialised elements for the queue's device and the host.
  unified_buffer(const queue& q, size_argument size) {
    detail::check(detail::abi::allocate_unified(detail::handle_of(q), size, sizeof(T), &this->lease_, &this->data_,
                                                &this->host_));
    this->size_ = size;
  }

  /// Returns the elements at their host addresses, which differ from their device addresses on `vulkan` and `metal`.
  std::span<T> host() & noexcept { return {static_cast<T*>(this->host_), this->size_}; }
  std::span<const T> host() const& noexcept { return {static_cast<const T*>(this->host_), this->size_}; }
  void host() const&& = delete;
};

template <class T> inline constexpr bool detail::is_buffer<unified_buffer<T>> = true;

}  // namespace weft
