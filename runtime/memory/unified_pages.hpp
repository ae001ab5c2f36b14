// The lower half of the unified pool: chunks from the back end, divided into runs of whole pages.
#pragma once

#include "runtime/memory/memory_pool.hpp"
#include "runtime/memory/page_map.hpp"

namespace weft::runtime {

/// Consecutive pages in use, which hold either one large block or a slab of equal slots. A run that has ended is kept
/// for reuse, so that reading it through a stale address is harmless.
struct Run {
  Address start = 0;
  std::size_t bytes = 0;

  // For a slab.
  std::atomic<std::uint32_t> slot_bytes = 0;  ///< 0 if the run is no slab
  std::uint32_t size_class = 0, arena = 0, slot_count = 0;
  std::uint64_t reciprocal = 0;  ///< of `slot_bytes`
  std::unique_ptr<std::atomic<std::uint16_t>[]> slots;
  std::uint32_t first_free = 0, taken = 0;
  Run *previous = nullptr, *next = nullptr;  ///< among the slabs of its class and arena that have a free slot

  // For a large block.
  Address block = 0;
  std::atomic<std::size_t> block_bytes = 0;
  std::atomic<bool> was_used_by_kernel = false;
};

/// All bookkeeping is in ordinary memory, so that it never moves a page to the host. The lock is never held while the
/// back end allocates or frees.
class UnifiedPages {
 public:
  static constexpr std::size_t page_bytes = std::size_t{1} << PageMap<Run>::page_bits;

  /// What a chunk holds. Small objects, which the host uses most, are kept away from arrays, since drivers move memory
  /// in large pieces.
  enum class Use : std::uint8_t { slabs, blocks, one_block };

  struct Request {
    Use use;
    std::size_t bytes;  ///< whole pages
  };

  UnifiedPages(backend::Device& device, MemoryPool& buffers, std::uint64_t memory_bytes)
      : device_(device), buffers_(buffers), memory_bytes_(memory_bytes) {}

  /// Returns the run at an address, without a lock. It is null outside the chunks, and has no bytes in unused pages.
  Run* find(Address address) const { return map_.find(address); }

  /// Returns a run, or null if no chunk has room. `fill` completes it before any other thread can find it.
  template <class Fill> Run* take(Request request, const Fill& fill) {
    const std::lock_guard lock(mutex_);
    Run* const run = carve(request);
    if (run == nullptr) return nullptr;
    fill(*run);
    map_.set(run->start, run->bytes, run);
    return run;
  }
  void give_back(Run& run);

  /// Adds a chunk with room for a request. Returns false if memory is exhausted, or if `has_one_address` turns out to
  /// be false. The device must be open.
  bool grow(Request request);
  /// Returns whether the back end has ever given a chunk, and so whether `has_one_address` is certain.
  bool has_grown() const { return has_grown_; }
  /// Returns false once the back end has shown that the host and the device would see a chunk at different addresses.
  bool has_one_address() const { return has_one_address_; }

  /// Returns whether more memory is in empty chunks than is worth keeping.
  bool has_surplus() const { return has_surplus_.load(std::memory_order_relaxed); }
  /// Frees the oldest empty chunks, once submitted work has finished, until at most `bytes_to_keep` remain and there is
  /// no surplus.
  void trim_to(std::uint64_t bytes_to_keep);

  /// Keeps all runs and chunks as they are.
  std::mutex& mutex() const { return mutex_; }
  /// Returns the chunks' usable ranges, which start and end on the system's pages. The caller must hold the lock.
  std::vector<backend::Span> chunk_ranges() const;

 private:
  struct Chunk {
    backend::Span usable, allocated;
    Use use;
    std::uint64_t emptied_at = 0;  ///< 0 while it has a run
  };

  /// Returns whether the back end may run out of chunks. New ones are then shared, and grow without limit.
  bool are_chunks_scarce() const { return chunks_.size() >= device_.max_unified_chunks() / 2; }
  Run* carve(Request request);
  Chunk& chunk_at(Address address) { return std::prev(chunks_.upper_bound(address))->second; }
  void add_free(Chunk& chunk, Address start, std::size_t bytes);
  void remove_free(Chunk& chunk, Address start, std::size_t bytes);
  /// Returns the use and the size of the next chunk for a request.
  Request usual_chunk_for(Request request);
  bool add_chunk(Use use, std::size_t bytes);
  std::uint64_t usual_spare_bytes() const;
  std::optional<backend::Span> take_oldest_empty_chunk(std::uint64_t bytes_to_keep);

  backend::Device& device_;
  MemoryPool& buffers_;
  const std::uint64_t memory_bytes_;
  std::atomic<bool> has_grown_ = false, has_one_address_ = true, has_surplus_ = false;

  PageMap<Run> map_;
  Run unused_;

  mutable std::mutex mutex_;
  std::map<Address, Chunk> chunks_;
  std::map<Address, std::size_t> free_by_start_;
  std::set<std::tuple<Use, std::size_t, Address>> free_by_fit_;
  std::deque<Run> runs_;
  Run* spare_runs_ = nullptr;
  std::array<std::uint64_t, 3> bytes_by_use_ = {};
  std::uint64_t run_bytes_ = 0, peak_run_bytes_ = 0, empty_bytes_ = 0, clock_ = 0;
};

}  // namespace weft::runtime
