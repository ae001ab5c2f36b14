// Weft and its peer, behind one interface.
#pragma once

#include "standard/job.hpp"

#include <weft/weft.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench {

struct Side {
  std::string name;
  weft::queue q;  ///< owns the memory that the side works on
  std::function<void(const Job&)> submit;
  std::function<void()> wait;
  std::function<std::vector<std::string>(const Job&)> ways;  ///< none if it has no such algorithm
};

Side weft_side(const weft::queue& q);

/// TBB for `cpu`, and CUB for a device that CUDA also reaches. It prints why, if there is none.
std::optional<Side> peer_side(const weft::queue& q);

}  // namespace bench
