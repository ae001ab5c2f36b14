// The runtime's part in `unified_allocator`, and in the program's heap under `--weft-stdpar`.
#pragma once

#include <weft/contract/abi.hpp>

#include <cstddef>

#pragma GCC visibility push(default)
namespace weft::detail::abi {

/// Allocates memory that has one address for the host and for the device's kernels.
status allocate_unified_block(device* owner, std::size_t count, std::size_t element_size, std::size_t alignment,
                              void** block) noexcept;
/// Frees a block once the work submitted so far has finished.
void free_unified_block(device* owner, void* block) noexcept;

/// Finds the device whose unified memory is the program's heap. It is null if the heap is the system's, as it is in a
/// forked child. Even with a device, a block may be the system's.
status heap_device(device** found) noexcept;

// For libweft_stdpar.a. Each function that takes a block returns false, and does nothing, if it is the system's.

/// Makes the default device's unified memory the program's heap, if it has any.
void start_program_heap() noexcept;
/// Returns null if the block must come from the system. The alignment is a power of two.
void* allocate_in_program_heap(std::size_t bytes, std::size_t alignment) noexcept;
bool free_in_program_heap(void* block) noexcept;
bool size_in_program_heap(const void* block, std::size_t* bytes) noexcept;
/// Also returns false if the block would have to move.
bool resize_in_program_heap(void* block, std::size_t bytes) noexcept;
/// Returns whether the runtime or a driver is running on this thread, which then allocates from the system.
bool is_in_runtime() noexcept;
/// Makes `is_in_runtime` true for the rest of this thread's life.
void stay_in_runtime() noexcept;

}  // namespace weft::detail::abi
#pragma GCC visibility pop
