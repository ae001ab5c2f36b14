// Annotations for ThreadSanitizer.
//
// In a program built with ThreadSanitizer, the sanitizer sees this library's allocations and copies but not its
// atomics. Lock-free code must therefore report the ordering that its atomics give.
#pragma once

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

/// Tells ThreadSanitizer, if the program has it, of an acquire operation on `address`.
inline void note_acquire(const void* address) {
  if (__tsan_acquire != nullptr) __tsan_acquire(const_cast<void*>(address));
}

/// Tells ThreadSanitizer, if the program has it, of a release operation on `address`.
inline void note_release(const void* address) {
  if (__tsan_release != nullptr) __tsan_release(const_cast<void*>(address));
}

}  // namespace weft::runtime
