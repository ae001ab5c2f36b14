#pragma once

#include "gemm/job.hpp"

#include <weft/weft.hpp>

namespace bench {

/// With `only_tiles`, it leaves out what is written for one kind of GPU.
void multiply(const weft::queue& q, const GemmJob& job, bool only_tiles);

}  // namespace bench
