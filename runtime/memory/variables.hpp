// Each device's copy of a program's `global_variable`s and `constant_variable`s.
#pragma once

#include "runtime/core/device.hpp"

#include <span>

namespace weft::runtime {

/// Returns a new buffer that holds the bytes. It waits for the upload, but not for the user's work.
Address upload_new(Device& device, std::span<const std::byte> bytes);

/// Returns a variable's address on a device. The first call allocates and initialises the copy, which is never freed.
Address address_on(Device& device, const detail::abi::variable& variable);

}  // namespace weft::runtime
