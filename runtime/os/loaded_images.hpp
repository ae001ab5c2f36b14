// The program and the shared libraries that the process has loaded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace weft::runtime {

/// Returns whether an address is in the code or static data of the program or of a shared library.
bool is_in_loaded_image(std::uintptr_t address);

/// Returns whether an address is in a loaded image, and is not known to be among its variables.
bool may_be_function_or_vtable(std::uintptr_t address);

/// A part of a loaded image that the process cannot write.
struct ReadOnlySegment {
  std::uintptr_t start;
  std::size_t bytes;
  bool is_plain_data;     ///< it holds no function and no vtable
  std::uint64_t unloads;  ///< how many libraries the process has unloaded, any of which may have been at this address
};

/// Returns the segment that contains an address. Only Linux ever finds one.
std::optional<ReadOnlySegment> read_only_segment_at(std::uintptr_t address);

}  // namespace weft::runtime
