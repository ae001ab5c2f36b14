// Times one product on each side, after checking it.
#pragma once

#include "gemm/job.hpp"
#include "ways.hpp"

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
  std::function<std::vector<std::string>(const GemmJob&)> ways;
};

/// A call on each side, in its fastest way. It fills in the job's pointers.
std::vector<Timing> measure(const GemmJob& job, bool has_bias, std::span<const GemmSide> sides, int rounds);

}  // namespace bench
