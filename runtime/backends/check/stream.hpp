// A queue's commands on the check device.
#pragma once

#include "runtime/backends/check/launch.hpp"

namespace weft::runtime::check {

/// Runs its commands on `inner`, a `cpu` stream. Notes what each is ordered after, and which bytes a transfer writes.
std::unique_ptr<backend::Stream> make_stream(std::unique_ptr<backend::Stream> inner, Machine& machine);

}  // namespace weft::runtime::check
