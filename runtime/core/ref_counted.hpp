// The ways in which threads share objects without a lock.
//
// In a program built with ThreadSanitizer, the sanitizer sees this library's allocations and copies
// but not its atomics. So these tell it of the order that they give, as std::shared_ptr would not.
#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <mutex>
#include <utility>

#ifdef __APPLE__
#include <dlfcn.h>
#else
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace weft::runtime {

#ifdef __APPLE__
// Apple's linker wants a definition even of a weak symbol.
inline const auto __tsan_acquire = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "__tsan_acquire"));
inline const auto __tsan_release = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "__tsan_release"));
#endif

inline void note_acquire(const void* address) {
  if (__tsan_acquire != nullptr) __tsan_acquire(const_cast<void*>(address));
}

inline void note_release(const void* address) {
  if (__tsan_release != nullptr) __tsan_release(const_cast<void*>(address));
}

/// The base of intrusively reference-counted objects. An object starts with one reference, and is deleted with its
/// last.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }

  void release() {
    note_release(&references_);
    if (references_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    note_acquire(&references_);
    delete this;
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

/// Stores a pointer to a finished object that is never freed, for `published` to read in any thread.
template <class T> void publish(T*& slot, T* object) {
  note_release(static_cast<const void*>(&slot));
  std::atomic_ref(slot).store(object, std::memory_order_release);
}

template <class T> T* published(T*& slot) {
  T* const object = std::atomic_ref(slot).load(std::memory_order_acquire);
  if (object != nullptr) note_acquire(static_cast<const void*>(&slot));
  return object;
}

/// The process's one `T`. It is never destroyed, so that the destructors of statics may use it.
template <class T> T& leaked() {
  static std::once_flag once;
  static T* instance = nullptr;
  std::call_once(once, [] { instance = new T; });
  return *instance;
}

}  // namespace weft::runtime
