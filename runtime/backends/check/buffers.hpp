// Tracks a device's buffers: their exact bounds, their lifetimes, which bytes have been written, and by which commands.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/check/command_history.hpp"

#include <cstdlib>
#include <map>
#include <optional>

namespace weft::runtime::check {

class Buffers final : public backend::BufferWatcher {
 public:
  struct Found {
    Address start;
    std::size_t bytes;
    bool destroyed;  ///< true if it was destroyed before the launch was submitted
    bool is_host_accessible;
  };

  void created(Address start, std::size_t bytes) override;
  void destroyed(Address start) override;
  /// Forgets the destroyed buffers that overlap a range.
  void forget(Address start, std::size_t bytes);

  /// Numbers a new launch. A launch may use the buffers that exist when it is submitted, however late it runs.
  std::uint32_t number_launch() { return ++launches_; }

  /// Returns the last buffer that starts at or before the address, in the state that the numbered launch sees.
  std::optional<Found> at_or_before(Address address, std::uint32_t launch);
  /// Lets the host access the buffer that contains an address, for the rest of the buffer's life.
  void share_with_host(Address address);

 private:
  friend class OpenBuffer;

  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  struct Buffer {
    std::size_t bytes;
    std::unique_ptr<std::uint8_t[], Free> written;
    std::uint32_t last_launch = UINT32_MAX;
    std::uint32_t openers = 0;
    bool is_host_accessible = false;  ///< host access counts as one of the `openers`
    CommandHistory history = {};
  };
  using Entry = std::pair<const Address, Buffer>;

  /// Makes the pages of the buffer that contains an address accessible. The caller must hold the lock.
  Entry& open(Address address);

  std::atomic<std::uint32_t> launches_ = 0;
  std::mutex mutex_;
  std::map<Address, Buffer> buffers_;
};

/// Keeps one buffer's pages accessible for a command. The pages are protected whenever no command has the buffer open.
class OpenBuffer {
 public:
  /// `address` must be inside a buffer.
  OpenBuffer(Buffers& buffers, Address address);
  OpenBuffer(const OpenBuffer&) = delete;
  OpenBuffer& operator=(const OpenBuffer&) = delete;
  ~OpenBuffer();

  Address start() const { return entry_->first; }
  /// Returns the shadow byte for an address. It is 1 once the buffer's byte has been written.
  std::uint8_t* shadow_at(Address address) const { return entry_->second.written.get() + (address - start()); }

  /// Adds a command's accesses to the buffer's history, and returns the first race.
  std::optional<CommandHistory::Race> record(const Command& command, std::span<const Interval> intervals);
  /// Orders `command` after the kernels that its atomic accesses in `intervals` may have synchronised with.
  void acquire(Command& command, std::span<const Interval> intervals);

 private:
  std::mutex& mutex_;
  Buffers::Entry* entry_;
};

}  // namespace weft::runtime::check
