// The heap of the check device. Each block is an object of its own, with exact bounds and a lifetime.
#pragma once

#include "runtime/backends/check/object.hpp"

#include <deque>
#include <map>
#include <memory>
#include <string>

namespace weft::runtime::check {

class Blocks {
 public:
  struct Block {
    Object object;
    std::string name;
    std::uint32_t launch;  ///< the launch that allocated it
    std::unique_ptr<std::byte[]> memory;
    std::unique_ptr<std::uint8_t[]> written;
  };

  /// Returns a new block's address, or 0 if the blocks would then take more than `capacity` bytes on another device.
  Address allocate(std::uint64_t bytes, std::uint64_t alignment, std::uint64_t capacity, std::uint32_t launch,
                   const std::string& position);
  /// Frees a live block. Its memory stays out of use for a while, so that a later access to it is recognised.
  void free(Block& block, const std::string& position);
  /// Frees what a launch has allocated.
  void free_all_of(std::uint32_t launch);

  /// Returns the live or recently freed block that contains an address, or that lies just beside it if `with_slack`.
  Block* find(Address address, bool with_slack);

 private:
  std::map<Address, Block> blocks_;
  std::deque<Address> quarantined_;  ///< oldest first
  std::uint64_t live_bytes_ = 0, quarantined_bytes_ = 0;
  std::uint64_t history_end_ = 0;
};

}  // namespace weft::runtime::check
