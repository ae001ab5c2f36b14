// Each algorithm's sizes, inputs and host reference.
#pragma once

#include "kernels/harness.hpp"

#include <vector>

namespace bench {

struct Workload {
  const char* kernel;  ///< its name in algorithms/, by which a peer finds it
  Result (*run)(const Harness&);
  bool is_compute_bound = false;
};

/// Those that memory bandwidth limits.
std::vector<Workload> memory_workloads();

/// Those with more arithmetic than memory traffic.
std::vector<Workload> compute_workloads();

}  // namespace bench
