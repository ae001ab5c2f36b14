// Checks, converts and lays out a kernel's arguments at run time, as the headers do at compile time.
#pragma once

#include "runtime/core/device.hpp"

namespace weft::runtime {

/// Returns the argument block of an exported or foreign kernel.
std::vector<std::byte> pack_arguments(const image::Kernel& kernel, Device& device,
                                      std::span<const detail::abi::argument> arguments);

}  // namespace weft::runtime
