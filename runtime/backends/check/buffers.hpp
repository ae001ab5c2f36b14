// The exact bounds of a device's buffers, their lifetimes, which of their bytes have been written, and by which
// commands.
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
    bool destroyed;  ///< before the launch was submitted
    bool is_hosts_too;
  };

  void created(Address start, std::size_t bytes) override;
  void destroyed(Address start) override;
  /// Drops the destroyed buffers that reach into a range.
  void forget(Address start, std::size_t bytes);

  /// A launch may use the buffers that exist when it is submitted, however late it runs.
  std::uint32_t number_launch() { return ++launches_; }

  /// The last buffer that starts at or before the address, as a launch sees it.
  std::optional<Found> at_or_before(Address address, std::uint32_t launch);
  /// Lets the host use the buffer around an address, for as long as that exists.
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
    bool is_hosts_too = false;  ///< which counts as one opener
    CommandHistory history = {};
  };
  using Entry = std::pair<const Address, Buffer>;

  /// For an address inside a buffer. The caller holds the lock.
  Entry& open(Address address);

  std::atomic<std::uint32_t> launches_ = 0;
  std::mutex mutex_;
  std::map<Address, Buffer> buffers_;
};

/// A command's access to one buffer, whose pages are closed whenever none has any.
class OpenBuffer {
 public:
  /// For an address inside a buffer.
  OpenBuffer(Buffers& buffers, Address address);
  OpenBuffer(const OpenBuffer&) = delete;
  OpenBuffer& operator=(const OpenBuffer&) = delete;
  ~OpenBuffer();

  Address start() const { return entry_->first; }
  /// Each byte has a mark, which is 1 once it has been written.
  std::uint8_t* marks_at(Address address) const { return entry_->second.written.get() + (address - start()); }

  /// Adds to the buffer's history, and gives the first race.
  std::optional<CommandHistory::Race> record(const Command& command, std::span<const Interval> intervals);
  /// Orders `command` after the kernels that its atomic accesses among these may have synchronised with.
  void acquire(Command& command, std::span<const Interval> intervals);

 private:
  std::mutex& mutex_;
  Buffers::Entry* entry_;
};

}  // namespace weft::runtime::check
