// Keeps the host out of the check device's buffers, as a GPU would. Their pages are accessible only while a command
// uses them.
#pragma once

#include "runtime/memory/address.hpp"

#include <cstddef>

namespace weft::runtime::check {

/// Protects a new chunk. From then on, an access by the host prints an explanation before the process crashes.
void guard_chunk(Address start, std::size_t bytes);
/// Stops guarding a chunk, before it is unmapped. Does nothing if it was not guarded.
void forget_chunk(Address start) noexcept;

/// Makes all pages that the range touches accessible. Throws if the system refuses.
void open_pages(Address start, std::size_t bytes);
/// Makes all pages that the range touches inaccessible.
void close_pages(Address start, std::size_t bytes) noexcept;

std::size_t page_bytes();

}  // namespace weft::runtime::check
