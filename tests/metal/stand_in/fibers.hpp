// Stacks on which the threads of a group wait for each other. Each thread of the host has its own.
#pragma once

#include <cstddef>

namespace stand_in {

/// Lets a fiber go on until it suspends itself, or until its `body` returns. One that is in no body starts this one.
void resume_fiber(std::size_t number, void (*body)());
void suspend_fiber();

}  // namespace stand_in
