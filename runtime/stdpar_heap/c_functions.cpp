// Makes `malloc` and its kin allocate from the program's heap, on Linux.
//
// The linker's `--wrap` redirects only the calls in the program's own objects, so shared C libraries keep the system's
// heap. They may still be handed a block, so the functions that take one are replaced for the whole process.
#ifndef __APPLE__
#include "runtime/stdpar_heap/system_heap.hpp"

#include <weft/contract/unified.hpp>

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace {

namespace abi = weft::detail::abi;
using std::size_t;

constexpr size_t usual_alignment = alignof(std::max_align_t);

/// The definitions that this file's replace.
struct Replaced {
  void (*free)(void*);
  void* (*realloc)(void*, size_t);
  size_t (*usable_size)(void*);
  int (*create_thread)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
};

/// Returns those definitions. They are null while the loader, which may free, is looking for them.
Replaced replaced() {
  static constinit Replaced known{};
  static constinit std::atomic<bool> is_known = false, is_claimed = false;
  static constinit thread_local volatile bool is_looking = false;
  if (is_known.load(std::memory_order_acquire)) return known;
  if (is_looking) return {};
  is_looking = true;
  const auto next = []<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
  };
  Replaced found{};
  next(found.free, "free");
  next(found.realloc, "realloc");
  next(found.usable_size, "malloc_usable_size");
  next(found.create_thread, "pthread_create");
  is_looking = false;
  if (!is_claimed.exchange(true)) {
    known = found;
    is_known = true;
  }
  return found;
}

/// Asking the loader destroys its last error, even from inside the `dlerror` that is formatting it. So glibc's
/// allocator, which other libraries may use before this one starts, is called by its other names.
bool is_glibcs_heap() { return __libc_malloc == __real_malloc; }

void* allocate_aligned(size_t alignment, size_t bytes) {
  return std::has_single_bit(alignment) ? abi::allocate_in_program_heap(bytes, alignment) : nullptr;
}

struct ThreadStart {
  void* (*body)(void*);
  void* argument;
};

void* run_in_runtime(void* boxed) {
  abi::stay_in_runtime();
  const ThreadStart start = *static_cast<ThreadStart*>(boxed);
  std::free(boxed);
  return start.body(start.argument);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void* __wrap_malloc(size_t bytes) noexcept {
  void* const block = abi::allocate_in_program_heap(bytes, usual_alignment);
  return block != nullptr ? block : __real_malloc(bytes);
}

void* __wrap_calloc(size_t count, size_t size) noexcept {
  size_t bytes = 0;
  void* const block =
      __builtin_mul_overflow(count, size, &bytes) ? nullptr : abi::allocate_in_program_heap(bytes, usual_alignment);
  return block != nullptr ? std::memset(block, 0, bytes) : __real_calloc(count, size);
}

void* __wrap_realloc(void* block, size_t bytes) noexcept {
  return block == nullptr ? __wrap_malloc(bytes) : __real_realloc(block, bytes);
}

void* __wrap_reallocarray(void* block, size_t count, size_t size) noexcept {
  if (size_t bytes = 0; !__builtin_mul_overflow(count, size, &bytes)) return __wrap_realloc(block, bytes);
  errno = ENOMEM;
  return nullptr;
}

void* __wrap_aligned_alloc(size_t alignment, size_t bytes) noexcept {
  void* const block = allocate_aligned(alignment, bytes);
  return block != nullptr ? block : __real_aligned_alloc(alignment, bytes);
}

void* __wrap_memalign(size_t alignment, size_t bytes) noexcept {
  void* const block = allocate_aligned(alignment, bytes);
  return block != nullptr ? block : __real_memalign(alignment, bytes);
}

int __wrap_posix_memalign(void** result, size_t alignment, size_t bytes) noexcept {
  void* const block = alignment >= sizeof(void*) ? allocate_aligned(alignment, bytes) : nullptr;
  if (block == nullptr) return __real_posix_memalign(result, alignment, bytes);
  *result = block;
  return 0;
}

void* __wrap_valloc(size_t bytes) noexcept { return __wrap_memalign(getpagesize(), bytes); }

char* __wrap_strndup(const char* text, size_t limit) noexcept {
  const size_t length = strnlen(text, limit);
  char* const copy = static_cast<char*>(__wrap_malloc(length + 1));
  if (copy == nullptr) return nullptr;
  copy[length] = '\0';
  return static_cast<char*>(std::memcpy(copy, text, length));
}

char* __wrap_strdup(const char* text) noexcept { return __wrap_strndup(text, std::strlen(text)); }

void weft_stdpar_free(void* block) noexcept {
  if (block == nullptr || abi::free_in_program_heap(block)) return;
  if (auto* const release = is_glibcs_heap() ? __libc_free : replaced().free) release(block);
}

void* weft_stdpar_realloc(void* block, size_t bytes) noexcept {
  size_t old_bytes = 0;
  if (!abi::size_in_program_heap(block, &old_bytes)) {
    auto* const reallocate = is_glibcs_heap() ? __libc_realloc : replaced().realloc;
    return reallocate != nullptr ? reallocate(block, bytes) : nullptr;
  }
  if (bytes != 0 && abi::resize_in_program_heap(block, bytes)) return block;
  // A block that grows gets spare room, so that growing it in small steps takes linear time.
  const size_t room = bytes > old_bytes ? std::max(bytes, old_bytes + old_bytes / 4) : bytes;
  void* const moved = bytes != 0 ? __wrap_malloc(room) : nullptr;
  if (moved == nullptr && bytes != 0) return nullptr;
  if (moved != nullptr) abi::resize_in_program_heap(std::memcpy(moved, block, std::min(bytes, old_bytes)), bytes);
  abi::free_in_program_heap(block);
  return moved;
}

size_t weft_stdpar_usable_size(void* block) noexcept {
  size_t bytes = 0;
  return abi::size_in_program_heap(block, &bytes) ? bytes : replaced().usable_size(block);
}

// These are weak, so that a sanitizer or an allocator in the program may define them too.
#define WEFT_REPLACED_BY(name) [[gnu::weak, gnu::visibility("default"), gnu::alias(#name)]]
WEFT_REPLACED_BY(weft_stdpar_free) void free(void* block) noexcept;
WEFT_REPLACED_BY(weft_stdpar_realloc) void* realloc(void* block, size_t bytes) noexcept;
WEFT_REPLACED_BY(weft_stdpar_usable_size) size_t malloc_usable_size(void* block) noexcept;

/// A thread that a driver starts allocates from the system, as the driver does.
[[gnu::weak, gnu::visibility("default")]] int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                                             void* (*body)(void*), void* argument) noexcept {
  auto* const create = replaced().create_thread;
  if (create == nullptr) return ENOSYS;
  if (!abi::is_in_runtime()) return create(thread, attributes, body, argument);
  auto* const start = static_cast<ThreadStart*>(__real_malloc(sizeof(ThreadStart)));
  if (start == nullptr) return EAGAIN;
  *start = {body, argument};
  const int failure = create(thread, attributes, run_in_runtime, start);
  if (failure != 0) std::free(start);
  return failure;
}

/// Runs after the kernels have been registered, which decide the default device, and before the program's variables are
/// initialised. The heap stays the system's where the process has another `free`, which would be handed its blocks, and
/// where a sanitizer should see every allocation.
[[gnu::constructor(102)]] void weft_stdpar_start() {
  replaced();
  if (dlsym(RTLD_DEFAULT, "free") == reinterpret_cast<void*>(weft_stdpar_free) &&
      __sanitizer_get_allocated_size == nullptr)
    abi::start_program_heap();
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
#endif
