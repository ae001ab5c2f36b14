// Memory that the host can read and a device reaches quickly.
#pragma once

#include <weft/host/unpooled.hpp>

namespace weft {

/// A page-locked host range. Copies to and from its device run at the bus's speed, and never make the host wait.
template <class T> class pinned_buffer : public unpooled_range<T> {
 public:
  pinned_buffer() = default;

  /// `size` uninitialised elements.
  pinned_buffer(const queue& q, size_argument size) {
    detail::check(detail::abi::allocate_pinned(detail::handle_of(q), size, sizeof(T), &this->lease_, &this->data_));
    this->size_ = size;
  }

  T* begin() noexcept { return this->data(); }
  const T* begin() const noexcept { return this->data(); }
  T* end() noexcept { return begin() + this->size_; }
  const T* end() const noexcept { return begin() + this->size_; }
  T& operator[](std::size_t index) noexcept { return begin()[index]; }
  const T& operator[](std::size_t index) const noexcept { return begin()[index]; }
};

/// Makes an existing host range page-locked while it lives, on the devices that can: `cuda` and `rocm`. Move-only.
class page_lock : unpooled_range<std::byte> {
 public:
  page_lock() = default;

  template <contiguous_storage Range>
    requires(!any_buffer<Range> && borrowable_as<Range, element_type_of<Range>>)
  page_lock(const queue& q, Range&& range) {
    const auto locked = detail::span_of(range);
    detail::check(detail::abi::lock_pages(detail::handle_of(q), locked.data(), locked.size_bytes(), &lease_));
  }

  bool is_locked() const noexcept { return lease_ != nullptr; }
};

/// A buffer that the host can use too, while no work that touches it is unfinished. It needs `feature::unified_memory`.
template <class T> class unified_buffer : public unpooled_buffer<T> {
 public:
  unified_buffer() = default;

  /// `size` uninitialised elements.
  unified_buffer(const queue& q, size_argument size) {
    detail::check(detail::abi::allocate_unified(detail::handle_of(q), size, sizeof(T), &this->lease_, &this->data_,
                                                &this->host_));
    this->size_ = size;
  }

  /// The same elements at the host's addresses, which differ from the device's on `vulkan` and `metal`.
  std::span<T> host() & noexcept { return {static_cast<T*>(this->host_), this->size_}; }
  std::span<const T> host() const& noexcept { return {static_cast<const T*>(this->host_), this->size_}; }
  void host() const&& = delete;
};

template <class T> inline constexpr bool detail::is_buffer<unified_buffer<T>> = true;

}  // namespace weft
