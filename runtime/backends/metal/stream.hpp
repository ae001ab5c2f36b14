#pragma once

#include "runtime/backends/metal/transfers.hpp"

namespace weft::runtime::metal {

std::unique_ptr<backend::Stream> make_stream(backend::Device& owner, const Gpu& gpu, Memory& memory,
                                             const Transfers& transfers);

}  // namespace weft::runtime::metal
