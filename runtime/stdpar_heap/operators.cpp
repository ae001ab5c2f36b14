// Replaces every global `operator new` and `operator delete`. They are weak, so that a program's own replacements win,
// and each calls the simpler one that the standard says it does.
#include <weft/contract/unified.hpp>

#include <cstdlib>
#include <new>

#ifdef __APPLE__
#define WEFT_SYSTEM_MALLOC std::malloc
#define WEFT_SYSTEM_POSIX_MEMALIGN posix_memalign
#else
#include "runtime/stdpar_heap/system_heap.hpp"
#define WEFT_SYSTEM_MALLOC __real_malloc
#define WEFT_SYSTEM_POSIX_MEMALIGN __real_posix_memalign
#endif

namespace {

namespace abi = weft::detail::abi;

constexpr std::size_t usual_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

[[gnu::noinline]] void* allocate_from_system(std::size_t bytes, std::size_t alignment) {
  for (bytes += bytes == 0 ? 1 : 0;;) {
    void* block = nullptr;
    if (alignment <= usual_alignment) {
      block = WEFT_SYSTEM_MALLOC(bytes);
    } else if (WEFT_SYSTEM_POSIX_MEMALIGN(&block, alignment, bytes) != 0) {
      block = nullptr;
    }
    if (block != nullptr) return block;
    const std::new_handler make_room = std::get_new_handler();
    if (make_room == nullptr) throw std::bad_alloc();
    make_room();
    if (block = abi::allocate_in_program_heap(bytes, alignment); block != nullptr) return block;
  }
}

void* allocate(std::size_t bytes, std::size_t alignment) {
  void* const block = abi::allocate_in_program_heap(bytes, alignment);
  return block != nullptr ? block : allocate_from_system(bytes, alignment);
}

void release(void* block) {
  if (!abi::free_in_program_heap(block)) std::free(block);
}

template <class Allocate> void* or_null(const Allocate& call) noexcept try { return call(); } catch (...) {
  return nullptr;
}

#ifdef __APPLE__
/// Elsewhere c_functions.cpp does this.
[[gnu::constructor]] void start() { abi::start_program_heap(); }
#endif

}  // namespace

using std::align_val_t, std::nothrow_t, std::size_t;

#pragma clang attribute push([[gnu::weak, gnu::visibility("default")]], apply_to = function)

void* operator new(size_t bytes) { return allocate(bytes, usual_alignment); }
void* operator new(size_t bytes, align_val_t alignment) { return allocate(bytes, static_cast<size_t>(alignment)); }
void* operator new[](size_t bytes) { return operator new(bytes); }
void* operator new[](size_t bytes, align_val_t alignment) { return operator new(bytes, alignment); }

void* operator new(size_t bytes, const nothrow_t&) noexcept {
  return or_null([&] { return operator new(bytes); });
}
void* operator new(size_t bytes, align_val_t alignment, const nothrow_t&) noexcept {
  return or_null([&] { return operator new(bytes, alignment); });
}
void* operator new[](size_t bytes, const nothrow_t&) noexcept {
  return or_null([&] { return operator new[](bytes); });
}
void* operator new[](size_t bytes, align_val_t alignment, const nothrow_t&) noexcept {
  return or_null([&] { return operator new[](bytes, alignment); });
}

void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, align_val_t) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { operator delete(block); }
void operator delete(void* block, size_t, align_val_t alignment) noexcept { operator delete(block, alignment); }
void operator delete(void* block, const nothrow_t&) noexcept { operator delete(block); }
void operator delete(void* block, align_val_t alignment, const nothrow_t&) noexcept {
  operator delete(block, alignment);
}

void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete[](void* block, align_val_t alignment) noexcept { operator delete(block, alignment); }
void operator delete[](void* block, size_t) noexcept { operator delete[](block); }
void operator delete[](void* block, size_t, align_val_t alignment) noexcept { operator delete[](block, alignment); }
void operator delete[](void* block, const nothrow_t&) noexcept { operator delete[](block); }
void operator delete[](void* block, align_val_t alignment, const nothrow_t&) noexcept {
  operator delete[](block, alignment);
}

#pragma clang attribute pop

/// The link names this symbol, so that it takes this file even where a library has the operators.
extern "C" const char weft_stdpar_operators = 0;
