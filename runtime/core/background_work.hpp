// One thread for work that nothing waits for, and that may call a driver.
#pragma once

#include <functional>

namespace weft::runtime {

/// Runs `work` after earlier work. When the process exits, it waits for the work that has started and drops the rest.
/// An exception ends only that piece of work.
void run_in_background(std::function<void()> work);

}  // namespace weft::runtime
