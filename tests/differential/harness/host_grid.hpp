// Runs a kernel as an ordinary function: a group's threads take turns from one barrier to the next.
#pragma once

#include "case.hpp"

namespace differential::host {

inline constexpr u32 max_group_threads = 128;

/// A kernel without races gives the same result in both.
enum class Order { forward, backward };

void run(const Case& test, const Arguments& arguments, Order order);

// For the running thread:
u32 rank();
u32 group_number();
u32 group_threads();
void barrier();

}  // namespace differential::host
