// A device's memory pool. Buffers are suballocated from large chunks, and freed in stream order.
#pragma once

#include "runtime/core/timeline.hpp"
#include "runtime/memory/address_bounds.hpp"

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <tuple>

namespace weft::runtime {

/// Where an address lies relative to a device's buffers.
struct Location {
  enum class Kind : std::uint8_t { outside, buffer, past_buffer, destroyed };

  Kind kind = Kind::outside;
  std::size_t bytes_left = 0;  ///< from the address to the end of its buffer; 0 at one past the end
  std::size_t bytes_before = 0;
  bool has_gap = true;  ///< false if one past the end may be the start of something else
  bool is_host_accessible = false;
};

/// A stream-ordered allocator. Every block of every chunk is in one of five states, and moves down this list:
///
///   live         holds a buffer
///   quarantined  recently destroyed, and kept out of use so that a stale pointer to it is detected
///   retired      destroyed, but queues may still be using it
///   reserved     the device's only queue may still be using it, and may reuse it because it runs in order
///   free         available to any queue
///
/// A new buffer may be used on any queue. With several queues, a block is therefore reused only once no work can access
/// it.
///
/// The lock is never held while a back end is called, so `deallocate` and `locate` never wait for one.
class MemoryPool final : public backend::BufferMap {
 public:
  static constexpr std::size_t chunk_bytes = std::size_t{32} << 20;
  static constexpr std::size_t max_quarantined_blocks = 32;

  /// `name` is the device's name, for error messages.
  MemoryPool(backend::Device& device, std::string name, std::uint64_t memory_bytes,
             std::size_t alignment = detail::abi::buffer_alignment,
             std::optional<backend::BufferLimit> buffer_limit = {});

  /// Registers a queue, so that destroyed buffers wait for its work. If the device had a single queue whose pending
  /// work may still access memory that it has reused, returns that queue's timeline. The new queue must then wait for
  /// it before using any buffer that it did not allocate itself.
  Ref<Timeline> attach(Ref<Timeline> timeline);
  /// Unregisters a queue that will run no more work.
  void detach(const Timeline& timeline);

  /// Allocates a buffer for use on any attached timeline. A gap follows it, so that one past its end is in no other
  /// buffer. Blocks if too much freed memory is still waiting for the queues.
  Address allocate(std::size_t bytes);
  void deallocate(Address address);
  Location locate(Address address);
  backend::Span buffer_at(Address address) override;
  void list_used_parts(std::vector<backend::Span>& parts) override;

  /// Keeps the buffer that contains an address allocated, even if it is destroyed, until a matching `release_hold`.
  /// Returns the buffer's start, or 0 if there is no such buffer.
  Address hold(Address address);
  void release_hold(Address start);

  /// Calls `action` once all work submitted so far is known to have finished: now, or in a later `trim`.
  void after_submitted_work(std::function<void()> action);
  /// Waits for the work that such actions are waiting for, and calls them.
  void finish_deferred();

  /// Returns the bounds of the chunks, which the device's other kinds of memory widen too.
  AddressBounds& bounds() { return bounds_; }

  /// Frees empty chunks until they total at most an eighth of the device's memory, and at most about twice the peak
  /// usage. May block.
  void trim();
  /// Polls the queues, and then frees empty chunks until at most `bytes_to_keep` remain.
  void trim_to(std::uint64_t bytes_to_keep);
  void end_quarantine();
  memory_statistics statistics();

 private:
  /// Available blocks, ordered for best fit by whether the chunk is dedicated, then by size, then by address.
  using FitIndex = std::set<std::tuple<bool, std::size_t, Address>>;

  struct Chunk {
    Address start;
    std::size_t bytes;
    bool dedicated;                ///< holds a single buffer, so that no small buffer keeps it allocated
    std::uint64_t emptied_at = 0;  ///< when the chunk became empty; 0 while any block is not free
    /// The offset of a dedicated chunk's buffer. It changes with each reuse, so that a stale pointer to the previous
    /// buffer is detected without quarantining the whole chunk.
    std::size_t buffer_offset = 0;
  };

  /// A queue, and the blocks reserved for it.
  struct User {
    Ref<Timeline> timeline;
    FitIndex by_fit = {};
    std::set<std::pair<std::uint64_t, Address>> by_count = {};
    std::uint64_t reused_through = 0;  ///< the latest claim on any reserved block that the queue has reused
  };

  /// A queue's pending work, up to submission `count`, that may still access a block.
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
    bool is_orphan = false;  ///< destroyed by the user, and live only because it is held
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

  /// Returns the block that contains the address, or `blocks_.end()`.
  BlockIterator block_at(Address address);
  static Address buffer_in(BlockIterator block) { return block->first + block->second.chunk->buffer_offset; }

  std::vector<Claim> current_claims();
  void run_deferred();

  /// Returns the size of the block for a buffer, including the gap after it.
  std::size_t block_bytes_for(std::size_t bytes) const;
  Address find_room(std::size_t bytes);
  std::optional<Address> reuse(std::size_t bytes);
  std::optional<Address> grow(std::size_t bytes, std::size_t shared_chunk_bytes);
  Address split(BlockIterator block, std::size_t bytes);

  void quarantine(BlockIterator block);
  void retire(BlockIterator block);
  void retire_oldest_quarantined();
  void collect();
  void make_available(BlockIterator block, Claim claim);
  void index(BlockIterator block);
  void unindex(BlockIterator block);

  /// How much retired memory is waiting for the queues, relative to the limit for a new buffer of a given size.
  enum class Backlog : std::uint8_t { small, worth_polling, too_large };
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
  const std::optional<backend::BufferLimit> buffer_limit_;
  AddressBounds bounds_;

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
