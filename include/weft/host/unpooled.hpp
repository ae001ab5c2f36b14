// The base classes of memory that does not come from a device's pool.
#pragma once

#include <weft/host/queue.hpp>

#include <span>
#include <utility>

namespace weft {

/// The members that `pinned_buffer`, `unified_buffer` and `adopted_buffer` share. It can be moved but not copied.
template <class T> class unpooled_range {
  static_assert(detail::device_copyable<T>, "weft: elements must be copyable as bytes");
  static_assert(alignof(T) <= detail::abi::buffer_alignment, "weft: a buffer's alignment is at most 256 bytes");

 public:
  /// The type of an element, without const.
  using value_type = std::remove_const_t<T>;

  /// Creates an empty range.
  unpooled_range() = default;
  /// Takes over the memory of `other`, which becomes empty.
  unpooled_range(unpooled_range&& other) noexcept { swap(other); }
  /// Releases this range's memory and takes over that of `other`, which becomes empty.
  unpooled_range& operator=(unpooled_range&& other) noexcept {
    unpooled_range(std::move(other)).swap(*this);
    return *this;
  }
  /// Releases the memory.
  ~unpooled_range() {
    if (lease_ != nullptr) detail::abi::end(lease_);
  }

  /// Returns the number of elements.
  std::size_t size() const noexcept { return size_; }
  /// Returns the size in bytes.
  std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  /// Returns whether the range has no elements.
  bool empty() const noexcept { return size_ == 0; }

  /// Returns the address of the first element: a host address for a `pinned_buffer`, and otherwise a device address.
  T* data() & noexcept { return static_cast<T*>(data_); }
  const T* data() const& noexcept { return static_cast<const T*>(data_); }
  void data() const&& = delete;

  /// Returns the elements as a span that starts at `data()`.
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

/// The base of `unified_buffer` and `adopted_buffer`, which kernels can use as they do a `buffer`.
template <class T> class unpooled_buffer : public unpooled_range<T> {
 public:
  /// Converts to a span of device addresses, as `span()` does.
  operator std::span<T>() & noexcept
    requires(!std::is_const_v<T>)
  {
    return this->span();
  }
  /// Converts to a read-only span of device addresses, as `span()` does.
  operator std::span<const T>() const& noexcept { return this->span(); }
  operator std::span<const T>() const&& = delete;
};

}  // namespace weft
