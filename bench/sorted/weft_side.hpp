// Weft's side of each task.
#pragma once

#include "sorted/job.hpp"

#include <weft/weft.hpp>

namespace bench::sorted {

void submit_to_weft(const weft::queue& q, const Job& job);

}  // namespace bench::sorted
