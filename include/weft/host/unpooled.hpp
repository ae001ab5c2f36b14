// What the ranges from outside a device's pool have in common.
#pragma once

#include <weft/host/queue.hpp>

#include <span>
#include <utility>

namespace weft {

/// Move-only. Default and moved-from ones are empty.
template <class T> class unpooled_range {
  static_assert(detail::device_copyable<T>, "weft: elements must be trivially copy-constructible and destructible");
  static_assert(alignof(T) <= detail::abi::buffer_alignment, "weft: a buffer's alignment is at most 256 bytes");

 public:
  using value_type = std::remove_const_t<T>;

  unpooled_range() = default;
  unpooled_range(unpooled_range&& other) noexcept { swap(other); }
  unpooled_range& operator=(unpooled_range&& other) noexcept {
    unpooled_range(std::move(other)).swap(*this);
    return *this;
  }
  ~unpooled_range() {
    if (lease_ != nullptr) detail::abi::end(lease_);
  }

  std::size_t size() const noexcept { return size_; }
  std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  bool empty() const noexcept { return size_ == 0; }

  T* data() & noexcept { return static_cast<T*>(data_); }
  const T* data() const& noexcept { return static_cast<const T*>(data_); }
  void data() const&& = delete;

  std::span<T> span() & noexcept { return {data(), size_}; }
  std::span<const T> span() const& noexcept { return {data(), size_}; }
  void span() const&& = delete;

 private:
  template <class> friend class pinned_buffer;
  template <class> friend class unified_buffer;
  template <class> friend class adopted_buffer;
  friend class page_lock;

  void swap(unpooled_range& other) noexcept {
    std::swap(lease_, other.lease_);
    std::swap(data_, other.data_);
    std::swap(host_, other.host_);
    std::swap(size_, other.size_);
  }

  detail::abi::lease* lease_ = nullptr;
  void *data_ = nullptr, *host_ = nullptr;
  std::size_t size_ = 0;
};

/// One that kernels can use, as they do a `buffer`.
template <class T> class unpooled_buffer : public unpooled_range<T> {
 public:
  operator std::span<T>() & noexcept
    requires(!std::is_const_v<T>)
  {
    return this->span();
  }
  operator std::span<const T>() const& noexcept { return this->span(); }
  operator std::span<const T>() const&& = delete;
};

}  // namespace weft
