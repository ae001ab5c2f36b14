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
  buffer(const queue& q, size_argument size) : device_(q.device().handle_), size_(size), capacity_(size) {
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
      : device_(other.device_),
        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}

  /// Releases this buffer's memory and takes over that of `other`, which becomes empty.
  buffer& operator=(buffer&& other) noexcept {
    buffer taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(data_, taken.data_);
    std::swap(size_, taken.size_);
    std::swap(capacity_, taken.capacity_);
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

  /// Returns how many elements fit before `resize` must move them.
  std::size_t capacity() const noexcept { return capacity_; }

  /// Changes the number of elements. Those that remain keep their values, and new ones are uninitialised. Beyond the
  /// capacity, the elements move, and earlier spans and pointers dangle. If the call throws, nothing has changed.
  void resize(const queue& q, size_argument size) {
    require_device_of(q);
    if (size > capacity_ + capacity_ / 2 || (size > capacity_ && !try_reserve(q, capacity_ + capacity_ / 2)))
      reserve(q, size);
    size_ = size;
  }

  /// Changes the number of elements as `resize` does, and sets the new ones to `value`.
  void resize(const queue& q, size_argument size, const T& value) {
    const std::size_t kept = size < size_ ? std::size_t{size} : size_;
    resize(q, size);
    q.fill(span().subspan(kept), value);
  }

  /// Makes the capacity at least `count`, which may move the elements.
  void reserve(const queue& q, size_argument count) {
    require_device_of(q);
    if (count > capacity_) reallocate(q, count);
  }

  /// Makes the capacity equal to the size, which may move the elements.
  void shrink_to_fit(const queue& q) {
    require_device_of(q);
    if (size_ != capacity_) reallocate(q, size_);
  }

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
  void require_device_of(const queue& q) const {
    if (data_ != nullptr && q.device().handle_ != device_)
      throw error(errc::invalid_argument, "weft::buffer: resizing needs a queue of the buffer's own device");
  }

  void reallocate(const queue& q, std::size_t capacity) {
    buffer moved(q, capacity);
    moved.size_ = size_;
    q.copy_async(*this, moved);
    *this = std::move(moved);
  }

  /// Spare room is only worth having if the device can afford it.
  bool try_reserve(const queue& q, std::size_t count) try {
    reallocate(q, count);
    return true;
  } catch (const error& problem) {
    if (problem.code() != errc::out_of_memory) throw;
    return false;
  }

  detail::abi::device* device_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

/// Deduces the element type from the range that is copied.
template <contiguous_storage Range> buffer(const queue&, Range&&) -> buffer<value_type_of<Range>>;

}  // namespace weft
