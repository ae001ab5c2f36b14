// Each device's copy of a program's `global_variable`s and `constant_variable`s.
#pragma once

#include "runtime/device.hpp"

namespace weft::runtime {

/// Makes the copy on first use, complete before any queue can reach it. It is never freed.
Address address_on(Device& device, const detail::abi::variable& variable);

/// The argument block of a kernel that names variables: what the launch gave, and their addresses.
std::vector<std::byte> with_variables(detail::abi::kernel& code, Device& device, const void* arguments);

}  // namespace weft::runtime
