// A queue's commands on the check device.
#pragma once

#include "runtime/backends/check/launch.hpp"

namespace weft::runtime::check {

/// Creates a stream that runs its commands on `inner`, a `cpu` stream. It tracks their order, and the bytes that
/// transfers write.
std::unique_ptr<backend::Stream> make_stream(std::unique_ptr<backend::Stream> inner, DeviceState& device);

}  // namespace weft::runtime::check
