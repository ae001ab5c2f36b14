// Typed memory on a device.
#pragma once

#include <weft/host/queue.hpp>

#include <span>
#include <utility>

namespace weft {

/// An array in a device's memory. Move-only.
///
/// Destroying one never blocks: its memory waits for the work already submitted to the device.
template <class T> class buffer {
  static_assert(detail::device_copyable<T> && !std::is_const_v<T>,
                "weft: a buffer's elements must be trivially copy-constructible and destructible, and not const");
  static_assert(alignof(T) <= detail::abi::buffer_alignment, "weft: a buffer's alignment is at most 256 bytes");

 public:
  using value_type = T;

  buffer() = default;

  /// `size` uninitialised elements.
  buffer(const queue& q, size_argument size) : device_(q.device().handle_), size_(size) {
    void* address = nullptr;
    detail::check(detail::abi::allocate(q.handle_.get(), size, sizeof(T), &address));
    data_ = static_cast<T*>(address);
  }

  /// A copy of any contiguous range.
  template <contiguous_storage Range>
  buffer(const queue& q, Range&& contents) : buffer(q, detail::span_of(contents).size()) {
    q.copy(contents, *this);
  }

  buffer(buffer&& other) noexcept
      : device_(other.device_), data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

  buffer& operator=(buffer&& other) noexcept {
    buffer taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(data_, taken.data_);
    std::swap(size_, taken.size_);
    return *this;
  }

  ~buffer() {
    if (data_ != nullptr) detail::abi::deallocate(device_, static_cast<void*>(data_));
  }

  std::size_t size() const noexcept { return size_; }
  std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  bool empty() const noexcept { return size_ == 0; }

  /// Device addresses: the host may offset and slice them, but not read them.
  T* data() & noexcept { return data_; }
  const T* data() const& noexcept { return data_; }
  void data() const&& = delete;

  std::span<T> span() & noexcept { return {data_, size_}; }
  std::span<const T> span() const& noexcept { return {data_, size_}; }
  void span() const&& = delete;

  operator std::span<T>() & noexcept { return span(); }
  operator std::span<const T>() const& noexcept { return span(); }
  operator std::span<const T>() const&& = delete;

 private:
  detail::abi::device* device_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

template <contiguous_storage Range> buffer(const queue&, Range&&) -> buffer<value_type_of<Range>>;

}  // namespace weft
