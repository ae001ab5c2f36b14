// The exact bounds of a device's buffers, their lifetimes, and which of their bytes have been written.
#pragma once

#include "runtime/backend.hpp"

#include <cstdlib>
#include <map>
#include <optional>

namespace weft::runtime::check {

class Buffers final : public backend::BufferWatcher {
 public:
  struct Found {
    Address start;
    std::size_t bytes;
    std::uint8_t* written;  ///< a mark for each byte
    bool destroyed;         ///< before the launch was submitted
  };

  void created(Address start, std::size_t bytes) override;
  void destroyed(Address start) override;
  /// Drops the destroyed buffers that reach into a range.
  void forget(Address start, std::size_t bytes);

  /// A launch may use the buffers that exist when it is submitted, however late it runs.
  std::uint32_t number_launch() { return ++launches_; }

  /// The last buffer that starts at or before the address, as a launch sees it.
  std::optional<Found> at_or_before(Address address, std::uint32_t launch);
  /// For an address inside a buffer.
  Address marks_of(Address address);

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  struct Buffer {
    std::size_t bytes;
    std::unique_ptr<std::uint8_t[], Free> written;
    std::uint32_t last_launch = UINT32_MAX;
  };

  std::atomic<std::uint32_t> launches_ = 0;
  std::mutex mutex_;
  std::map<Address, Buffer> buffers_;
};

}  // namespace weft::runtime::check
