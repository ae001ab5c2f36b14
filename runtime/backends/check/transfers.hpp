// Copies and fills on the check device. Each marks the bytes that it writes, and returns its first race with another
// queue.
#pragma once

#include "runtime/backends/check/buffers.hpp"

namespace weft::runtime::check {

std::optional<CommandHistory::Race> run_copy(Buffers& buffers, const Command& command, const backend::Rows& rows);

/// Runs a fill. `bytes` must be a multiple of the size of `pattern`.
std::optional<CommandHistory::Race> run_fill(Buffers& buffers, const Command& command, Address to, std::size_t bytes,
                                             std::span<const std::byte> pattern);

}  // namespace weft::runtime::check
