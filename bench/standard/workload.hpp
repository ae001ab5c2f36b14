// One algorithm on one kind of data, timed and checked.
#pragma once

#include "standard/sides.hpp"
#include "ways.hpp"

#include <span>
#include <vector>

namespace bench {

struct Workload {
  const char* name;
  Task task;
  std::size_t item_bytes;
  bool is_low_entropy = false;  ///< each item is the AND of five random ones
};

/// A call on each side that has the algorithm, in its fastest way. It throws if a result is wrong.
std::vector<Timing> measure(const Workload& workload, std::size_t count, std::span<const Side> sides, int rounds);

}  // namespace bench
