// Intrusive reference counting. Unlike std::shared_ptr, it reports its synchronisation to ThreadSanitizer.
#pragma once

#include "runtime/os/thread_sanitizer.hpp"

#include <atomic>
#include <concepts>
#include <cstddef>
#include <utility>

namespace weft::runtime {

/// The base of intrusively reference-counted objects. An object starts with one reference, and is deleted with its
/// last.
class RefCounted {
 public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;
  virtual ~RefCounted() = default;

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }

  void release() {
    note_release(&references_);
    if (references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    note_acquire(&references_);
    delete this;
  }

  /// Drops a reference and returns true, unless that would delete the object.
  bool release_unless_last() {
    note_release(&references_);
    std::size_t count = references_.load(std::memory_order_relaxed);
    while (count != 1 && !references_.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel)) {
    }
    return count != 1;
  }

 private:
  std::atomic<std::size_t> references_ = 1;
};

/// An owning pointer to a `RefCounted` object. May be null.
template <class T> class Ref {
 public:
  Ref() = default;
  explicit Ref(T* adopted) : object_(adopted) {}
  Ref(const Ref& other) : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <std::derived_from<T> Derived> Ref(Ref<Derived> other) : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  explicit operator bool() const { return object_ != nullptr; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }

  /// Hands the reference to the caller.
  T* leak() { return std::exchange(object_, nullptr); }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments> Ref<T> make_ref(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace weft::runtime
