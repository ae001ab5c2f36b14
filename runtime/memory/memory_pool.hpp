// A device's memory: buffers cut from large chunks, and freed in the order of the queues' work.
#pragma once

#include "runtime/core/timeline.hpp"

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <tuple>

namespace weft::runtime {

/// What an address means to a pool.
struct Location {
  enum class Kind : std::uint8_t { outside, buffer, past_buffer, destroyed };

  Kind kind = Kind::outside;
  std::size_t bytes_left = 0;  ///< in a `buffer`; 0 at one past its end
  std::size_t bytes_before = 0;
  bool has_gap = true;  ///< or else one past its end may be anything's start
  bool is_hosts_too = false;
};

/// Every block of every chunk is in one of five states, and moves down this list:
///
///   live         a buffer
///   quarantined  destroyed of late, and kept out of use so that a stale pointer to it is recognised
///   retired      destroyed, and queues may still be using it
///   reserved     the device's only queue may still be using it, and may have it again, as it runs in order
///   free         for anyone
///
/// A new buffer may go to any queue. So with several, none gets a block that work may still touch.
///
/// The lock is never held while a back end is called, so `deallocate` and `locate` never wait for one.
class MemoryPool {
 public:
  static constexpr std::size_t chunk_bytes = std::size_t{32} << 20;
  static constexpr std::size_t most_quarantined_blocks = 32;

  /// `name` is for messages.
  MemoryPool(backend::Device& device, std::string name, std::uint64_t memory_bytes,
             std::size_t alignment = detail::abi::buffer_alignment);

  /// Makes destroyed buffers wait for a queue's work. Gives a queue that was the only one, if its work may still touch
  /// memory that it has reused. The new queue must follow it before it uses any buffer but its own.
  Ref<Timeline> attach(Ref<Timeline> timeline);
  /// The queue will run nothing more.
  void detach(const Timeline& timeline);

  /// For use on any attached timeline. A gap follows it, so that one past its end is in no other buffer.
  /// Waits for the queues rather than let the destroyed buffers that await them take ever more memory.
  Address allocate(std::size_t bytes);
  void deallocate(Address address);
  Location locate(Address address);

  /// Keeps the memory of the buffer that has this address, even if it is destroyed, until as many calls of `let_go`.
  /// Gives its start, or 0 if there is none.
  Address hold(Address address);
  void let_go(Address start);

  /// Calls `action` once all work submitted so far is known to have finished: now, or in a later `trim`.
  void after_submitted_work(std::function<void()> action);

  /// Gives back empty chunks beyond an eighth of the device's memory, or about twice what buffers have ever held. May
  /// block.
  void trim();
  /// The same down to any size, after asking the queues how far they are.
  void trim_to(std::uint64_t bytes_to_keep);
  void end_quarantine();
  memory_statistics statistics();

 private:
  /// Ordered for best fit: whether the chunk is for one buffer alone, size, address.
  using FitIndex = std::set<std::tuple<bool, std::size_t, Address>>;

  struct Chunk {
    Address start;
    std::size_t bytes;
    bool dedicated;                ///< never divided, so that no small buffer pins it
    std::uint64_t emptied_at = 0;  ///< orders the empty chunks; 0 while any block is not free
    /// How far into a dedicated chunk its buffer starts. Each starts elsewhere than the last, whose stale pointer is
    /// then recognised with no need to keep so much memory out of use.
    std::size_t lead = 0;
  };

  /// A queue, and the blocks reserved for it.
  struct User {
    Ref<Timeline> timeline;
    FitIndex by_fit = {};
    std::set<std::pair<std::uint64_t, Address>> by_count = {};
    std::uint64_t reused_through = 0;  ///< the latest claim on a reserved block that it has taken
  };

  /// Work that may still touch a block.
  struct Claim {
    User* user = nullptr;
    std::uint64_t count = 0;

    bool expired() const { return user->timeline->finished() >= count; }
  };

  enum class State : std::uint8_t { live, quarantined, retired, reserved, free };

  struct Block {
    Chunk* chunk;
    std::size_t bytes;
    State state;
    std::size_t buffer_bytes = 0;  ///< if live
    Claim claim = {};              ///< if reserved
    std::size_t holds = 0;
    bool is_orphan = false;  ///< destroyed, and live only because it is held
  };
  using BlockIterator = std::map<Address, Block>::iterator;

  struct Retired {
    BlockIterator block;
    std::vector<Claim> claims;
  };

  struct Deferred {
    std::vector<Claim> claims;
    std::function<void()> action;
  };

  /// The block that has the address, or the end.
  BlockIterator block_at(Address address);
  static Address buffer_in(BlockIterator block) { return block->first + block->second.chunk->lead; }

  std::vector<Claim> current_claims();
  void run_deferred();

  /// With the gap.
  std::size_t block_bytes_for(std::size_t bytes) const;
  Address find_room(std::size_t bytes);
  std::optional<Address> reuse(std::size_t bytes);
  std::optional<Address> grow(std::size_t bytes, std::size_t shared_chunk_bytes);
  Address cut(BlockIterator block, std::size_t bytes);

  void quarantine(BlockIterator block);
  void retire(BlockIterator block);
  void retire_oldest_quarantined();
  void collect();
  void make_available(BlockIterator block, Claim claim);
  void index(BlockIterator block);
  void unindex(BlockIterator block);

  /// How much memory awaits the queues, against what a new buffer of some size tolerates.
  enum class Backlog : std::uint8_t { small, worth_asking, too_large };
  Backlog backlog_for(std::size_t bytes);
  std::vector<Ref<Timeline>> awaited_timelines();
  void poll_awaited();
  std::uint64_t usual_spare_bytes();
  void release_empty_chunks(std::uint64_t bytes_to_keep);
  std::optional<Chunk> take_oldest_empty_chunk(std::uint64_t bytes_to_keep);
  [[noreturn]] void fail_exhausted(std::size_t bytes);

  backend::Device& device_;
  backend::BufferWatcher* const watcher_;
  const std::string name_;
  const std::uint64_t memory_bytes_;
  const std::size_t alignment_;

  std::mutex mutex_;
  std::map<Address, Chunk> chunks_;
  std::map<Address, Block> blocks_;
  std::list<User> users_;
  std::deque<BlockIterator> quarantined_;  ///< oldest first
  std::deque<Retired> retired_;            ///< oldest first
  FitIndex free_;
  std::list<Deferred> deferred_;  ///< oldest first
  std::atomic<bool> has_deferred_ = false;
  std::uint64_t buffers_ = 0, live_bytes_ = 0, peak_bytes_ = 0;
  std::uint64_t quarantined_bytes_ = 0, retired_bytes_ = 0;
  std::size_t retired_at_last_poll_ = 0;
  /// Lets an allocation skip `backlog_for`.
  std::atomic<bool> has_retired_ = false;
  std::uint64_t empty_bytes_ = 0;
  std::uint64_t clock_ = 0;
};

}  // namespace weft::runtime
