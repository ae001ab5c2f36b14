// The cases that the host's instruction set has.
#pragma once

#ifdef __x86_64__
#include "x86.hpp"
#else
#include "neon.hpp"
#endif

inline constexpr int case_count = __COUNTER__;
