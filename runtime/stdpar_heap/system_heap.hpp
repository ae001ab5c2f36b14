// The C library's functions, under the names that the linker's `--wrap` gives them, and under glibc's own.
#pragma once

#include <cstddef>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void* __real_malloc(std::size_t bytes) noexcept;
void* __real_calloc(std::size_t count, std::size_t size) noexcept;
void* __real_realloc(void* block, std::size_t bytes) noexcept;
void* __real_aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept;
void* __real_memalign(std::size_t alignment, std::size_t bytes) noexcept;
int __real_posix_memalign(void** block, std::size_t alignment, std::size_t bytes) noexcept;

[[gnu::weak]] void* __libc_malloc(std::size_t bytes) noexcept;
[[gnu::weak]] void* __libc_realloc(void* block, std::size_t bytes) noexcept;
[[gnu::weak]] void __libc_free(void* block) noexcept;
/// Defined by each sanitizer that has an allocator.
[[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const void* block);
}
// NOLINTEND(bugprone-reserved-identifier)
