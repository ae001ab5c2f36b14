// Copies and fills of any alignment. On macOS a blit takes only whole words, and fills only with a single byte value.
#pragma once

#include "runtime/backends/metal/commands.hpp"
#include "runtime/backends/metal/library.hpp"

namespace weft::runtime::metal {

class Transfers {
 public:
  explicit Transfers(const Gpu& gpu);

  void copy(Commands& commands, BufferOffset to, BufferOffset from, std::size_t bytes) const;
  /// Fills a range with a 4-byte pattern that is aligned to the buffer, not to the start of the range.
  void fill(Commands& commands, BufferOffset to, std::size_t bytes, std::uint32_t word) const;

 private:
  Transfers(const Gpu& gpu, const Library& library);

  Pipeline copy_, fill_;
};

}  // namespace weft::runtime::metal
