// What a thread on the check device does to allocate memory. Each function throws a `Finding` for a kernel's bug.
#pragma once

#include "runtime/backends/check/thread.hpp"

namespace weft::runtime::check {

/// Returns a new block, or 0 if the heap is exhausted.
Address allocate_block(Thread& thread, std::uint32_t site, std::uint64_t bytes, std::uint64_t alignment);
/// Copies as much of one block as fits in another, with the record of which bytes are written. `from` may be 0.
void copy_block(Thread& thread, std::uint32_t site, Address to, Address from);
void free_block(Thread& thread, std::uint32_t site, Address start);

/// Checks that the thread's stack may grow by `count` elements of `bytes` each.
void check_stack(const Thread& thread, std::uint32_t site, std::uint64_t count, std::uint64_t bytes);

}  // namespace weft::runtime::check
