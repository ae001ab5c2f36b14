// Typed memory on a device.
#pragma once

#include <weft/host/queue.hpp>

#include <span>
#include <utility>

namespace weft {

/// An array in a device's memory. It can be moved but not copied.
///
/// Destroying a buffer never blocks. Its memory stays valid for the work that has already been submitted to the device.
template <class T> class buffer {
  static_assert(detail::device_copyable<T> && !std::is_const_v<T>,
                "weft: a buffer's elements must be copyable as bytes, and not const");
  static_assert(alignof(T) <= detail::abi::buffer_alignment, "weft: a buffer's alignment is at most 256 bytes");

 public:
  /// The type of an element.
  using value_type = T;

  /// Creates an empty buffer.
  buffer() = default;

  /// Allocates `size` uninitialised elements on the queue's device.
  buffer(const queue& q, size_argument size) : device_(q.device().handle_), size_(size) {
    void* address = nullptr;
    detail::check(detail::abi::allocate(q.handle_.get(), size, sizeof(T), &address));
    data_ = static_cast<T*>(address);
  }

  /// Allocates a buffer on the queue's device, and copies a buffer or contiguous range into it.
  template <contiguous_storage Range>
  buffer(const queue& q, Range&& contents) : buffer(q, detail::span_of(contents).size()) {
    q.copy(contents, *this);
  }

  /// Takes over the memory of `other`, which becomes empty.
  buffer(buffer&& other) noexcept
      : device_(other.device_), data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

  /// Releases this buffer's memory and takes over that of `other`, which becomes empty.
  buffer& operator=(buffer&& other) noexcept {
    buffer taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(data_, taken.data_);
    std::swap(size_, taken.size_);
    return *this;
  }

  /// Returns the memory to the device's pool, without blocking.
  ~buffer() {
    if (data_ != nullptr) detail::abi::deallocate(device_, static_cast<void*>(data_));
  }

  /// Returns the number of elements.
  std::size_t size() const noexcept { return size_; }
  /// Returns the size in bytes.
  std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  /// Returns whether the buffer has no elements.
  bool empty() const noexcept { return size_ == 0; }

  /// Returns the device address of the first element. The host may offset it, but not read through it.
  T* data() & noexcept { return data_; }
  const T* data() const& noexcept { return data_; }
  void data() const&& = delete;

  /// Returns the elements as a span of device addresses. The host may slice it, but not read through it.
  std::span<T> span() & noexcept { return {data_, size_}; }
  std::span<const T> span() const& noexcept { return {data_, size_}; }
  void span() const&& = delete;

  /// Converts to a span of device addresses, as `span()` does.
  operator std::span<T>() & noexcept { return span(); }
  /// Converts to a read-only span of device addresses, as `span()` does.
  operator std::span<const T>() const& noexcept { return span(); }
  operator std::span<const T>() const&& = delete;

 private:
  detail::abi::device* device_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Deduces the element type from the range that is copied.
template <contiguous_storage Range> buffer(const queue&, Range&&) -> buffer<value_type_of<Range>>;

}  // namespace weft
