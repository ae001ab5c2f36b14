// Keeps the host out of the check device's buffers, as a GPU would: their pages are open only while a command uses
// them.
#pragma once

#include "runtime/memory/address.hpp"

#include <cstddef>

namespace weft::runtime::check {

/// Closes a new chunk. From then on, an access by the host prints what is wrong before the process crashes.
void guard_chunk(Address start, std::size_t bytes);
/// Before the chunk is unmapped. Does nothing if it was not guarded.
void forget_chunk(Address start) noexcept;

// Both act on all the pages that the range touches. `open_pages` throws if the system refuses.
void open_pages(Address start, std::size_t bytes);
void close_pages(Address start, std::size_t bytes) noexcept;

std::size_t page_bytes();

}  // namespace weft::runtime::check
