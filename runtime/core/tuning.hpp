// Picks the fastest of several launches, and remembers it.
#pragma once

#include "runtime/core/queue.hpp"

namespace weft::runtime {

tuning_choice launch_fastest(Queue& queue, std::span<const detail::abi::candidate> candidates,
                             std::span<const std::size_t> sizes);

void set_tuning(bool enabled);

}  // namespace weft::runtime
