// Shares an object that is never freed with other threads, without a lock.
#pragma once

#include "runtime/os/thread_sanitizer.hpp"

#include <atomic>

namespace weft::runtime {

/// Stores a pointer to a fully constructed object with release ordering, for `published` to read in any thread.
template <class T> void publish(T*& slot, T* object) {
  note_release(static_cast<const void*>(&slot));
  std::atomic_ref(slot).store(object, std::memory_order_release);
}

/// Loads a pointer that `publish` stored, with acquire ordering. Null if none has been stored yet.
template <class T> T* published(T*& slot) {
  T* const object = std::atomic_ref(slot).load(std::memory_order_acquire);
  if (object != nullptr) note_acquire(static_cast<const void*>(&slot));
  return object;
}

}  // namespace weft::runtime
