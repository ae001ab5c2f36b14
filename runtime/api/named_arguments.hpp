// Does at run time what the headers do at compile time: checks arguments, converts them, and lays them out.
#pragma once

#include "runtime/core/device.hpp"

namespace weft::runtime {

/// The argument block of an exported or foreign kernel.
std::vector<std::byte> pack_arguments(const image::Kernel& kernel, Device& device,
                                      std::span<const detail::abi::argument> arguments);

}  // namespace weft::runtime
