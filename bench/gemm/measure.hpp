// Times one product on each side, after checking it.
#pragma once

#include "gemm/job.hpp"

#include <weft/weft.hpp>

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct GemmSide {
  std::string name;
  weft::queue q;  ///< owns the memory that the side works on
  std::function<void(const GemmJob&)> submit;
  std::function<void()> wait;
};

/// The median seconds of a call on each side. It fills in the job's pointers.
std::vector<double> measure(const GemmJob& job, bool has_bias, std::span<const GemmSide> sides, int rounds);

}  // namespace bench
