// Copies and fills on the check device. Each marks the bytes that it writes, and gives its first race with another
// queue.
#pragma once

#include "runtime/backends/check/buffers.hpp"

namespace weft::runtime::check {

std::optional<CommandHistory::Race> run_copy(Buffers& buffers, const Command& command, const backend::Rows& rows);

/// The size of `pattern` divides `bytes`.
std::optional<CommandHistory::Race> run_fill(Buffers& buffers, const Command& command, Address to, std::size_t bytes,
                                             std::span<const std::byte> pattern);

}  // namespace weft::runtime::check
