#include "heap_counter.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

constinit std::atomic<std::size_t> allocations = 0;
constinit std::atomic<bool> counting = false;

/// Whether code at this address is the runtime's or this program's. What a driver allocates is its own affair.
bool is_ours(const void* code) {
  Dl_info caller{}, program{};
  dladdr(code, &caller);
  dladdr(&allocations, &program);
  return caller.dli_fbase == program.dli_fbase ||
         (caller.dli_fname != nullptr && std::strstr(caller.dli_fname, "libweft") != nullptr);
}

/// Inlined, so that the return address is that of `operator new`.
[[gnu::always_inline]] inline void* allocate(std::size_t bytes,
                                             std::size_t alignment = alignof(std::max_align_t)) noexcept {
  if (counting && is_ours(__builtin_return_address(0))) allocations.fetch_add(1, std::memory_order_relaxed);
  void* address = nullptr;
  return posix_memalign(&address, std::max(alignment, sizeof(void*)), std::max<std::size_t>(bytes, 1)) == 0 ? address
                                                                                                            : nullptr;
}

void* or_throw(void* address) { return address != nullptr ? address : throw std::bad_alloc(); }

}  // namespace

std::size_t weft_test::heap_allocations_during(const std::function<void()>& work) {
  allocations = 0;
  counting = true;
  work();
  counting = false;
  return allocations.load();
}

// The array forms call these.
void* operator new(std::size_t bytes) { return or_throw(allocate(bytes)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return allocate(bytes); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(allocate(bytes, static_cast<std::size_t>(alignment)));
}
void operator delete(void* address) noexcept { std::free(address); }
void operator delete(void* address, std::size_t) noexcept { std::free(address); }
void operator delete(void* address, std::align_val_t) noexcept { std::free(address); }
void operator delete(void* address, std::size_t, std::align_val_t) noexcept { std::free(address); }
