// The C library's functions, under the names that the linker's `--wrap` gives them.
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
}
// NOLINTEND(bugprone-reserved-identifier)
