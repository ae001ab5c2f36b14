// The subcommands of `weft`. Each prints to standard output, and throws if it fails.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft::tool {

using Arguments = std::span<const std::string_view>;

/// The command line itself is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void list_devices(Arguments arguments);
void dump_kernels(Arguments arguments);

std::string amd_assembly_of(std::string_view code_object);

}  // namespace weft::tool
