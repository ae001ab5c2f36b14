// What a debugger is told of a kernel that was compiled without -g.
#pragma once

#include "runtime/memory/address.hpp"

#include <cstdint>
#include <string>

namespace weft::runtime::cpu {

/// Returns an ELF file that has no contents, and one symbol, which names the code at this address.
std::string symbol_file(const std::string& name, Address code, std::uint64_t bytes);

}  // namespace weft::runtime::cpu
