// A code object's metadata, as AMD's own library reads it for HIP.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft_test {

struct Metadata {
  struct Argument {
    std::string kind;
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;

    bool operator==(const Argument&) const = default;
  };

  std::string chip;  ///< with its features, if the code needs any
  std::string kernel;
  std::vector<Argument> arguments;  ///< hidden ones too
  std::uint64_t argument_alignment = 0;
  std::uint64_t max_group_threads = 0;
  std::array<std::uint32_t, 3> required_group_size = {};
  std::uint64_t shared_bytes = 0;
  std::uint64_t private_bytes = 0;
  std::uint64_t vector_registers = 0;
  std::uint64_t wave_size = 0;
  bool dynamic_stack = false;
};

/// Throws unless these bytes are a linked code object with one kernel.
Metadata read_metadata(std::string_view code_object);

}  // namespace weft_test
