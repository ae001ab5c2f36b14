// The subcommands of `weft`. Each prints to standard output, and throws if it fails.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace weft::tool {

using Arguments = std::span<const std::string_view>;

/// The command line itself is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void list_devices(Arguments arguments);
void dump_kernels(Arguments arguments);
void write_module(Arguments arguments);

std::string read_file(const std::string& path);
/// The encoded kernels in a module, program, library or object file. Throws if there are none.
std::vector<std::string_view> images_in(const std::string& path, std::string_view contents);

}  // namespace weft::tool
