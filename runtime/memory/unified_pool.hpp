// A device's pool of unified memory, which has one address for the host and for kernels. It is fast enough to be a
// program's `malloc`.
#pragma once

#include "runtime/memory/slabs.hpp"

namespace weft::runtime {

/// Small blocks are slots of slabs, and pass through a cache in each thread. Large blocks are runs of pages. A gap
/// follows every block, so that one past its end is in no other. Must outlive the threads that use it.
///
/// Only growing and trimming call the back end, so the caller decides when that may happen.
class UnifiedPool {
 public:
  UnifiedPool(backend::Device& device, MemoryPool& buffers, std::uint64_t memory_bytes)
      : pages_(device, buffers, memory_bytes), buffers_(buffers) {}

  /// Returns a block, or 0 if the pool must grow first. The alignment is a power of two.
  [[gnu::always_inline]] Address take(std::size_t bytes, std::size_t alignment) noexcept;
  /// Makes room for a block, as `UnifiedPages::grow` does.
  bool grow(std::size_t bytes, std::size_t alignment);
  /// Frees a block at once. Returns false if no block starts at the address.
  bool give_back(Address block) noexcept {
    Run* const run = pages_.find(block);
    return run != nullptr && give_back(*run, block);
  }
  /// Does the same for an address whose run is known.
  [[gnu::always_inline]] bool give_back(Run& run, Address block) noexcept;
  /// Frees a block at once, and any surplus of empty chunks.
  void give_back_and_trim(Address block);
  /// Does so once all work submitted so far has finished.
  void give_back_after_work(Address block);
  /// Returns the size of the blocks that are waiting for work to finish.
  std::uint64_t waiting_bytes() const { return waiting_bytes_; }

  /// Returns whether an address is in one of the pool's chunks. Takes no lock.
  bool owns(Address address) const { return pages_.find(address) != nullptr; }
  Location locate(Address address) const;
  /// Returns the size of the block that starts at an address, or nothing if none does. Takes no lock.
  std::optional<std::size_t> size_of(Address block) const;
  /// Changes a block's size, if it would still suit its place.
  bool resize(Address block, std::size_t bytes);

  /// Notes that a kernel has used the large block that contains an address, until it is freed. Returns false if there
  /// is no such block. Takes no lock.
  bool mark_used_by_kernel(Address address);
  bool was_used_by_kernel(Address address) const;

  UnifiedPages& pages() { return pages_; }
  /// Returns the calling thread's cached slots to their slabs.
  void empty_cache();

 private:
  using Slot = slabs::Slot;

  struct alignas(64) SlabList {
    std::mutex mutex;
    Run* first = nullptr;
  };

  slabs::ThreadCache* own_cache();
  Address take_large(std::size_t bytes, std::size_t alignment) noexcept;
  Address take_uncached(unsigned size_class, std::size_t bytes) noexcept;
  void give_back_uncached(unsigned size_class, Slot slot) noexcept;
  bool give_back_large(Run& run, Address block) noexcept;
  std::size_t take_slots(unsigned arena, unsigned size_class, std::span<Slot> slots);
  void give_back_slots(unsigned size_class, std::span<const Slot> slots);
  Run* make_slab(unsigned arena, unsigned size_class);
  Run* large_block_at(Address address) const;

  UnifiedPages pages_;
  MemoryPool& buffers_;
  std::atomic<std::uint64_t> waiting_bytes_ = 0;
  std::atomic<unsigned> caches_made_ = 0;
  SlabList slabs_with_room_[slabs::arena_count][size_classes::count];
};

inline Address UnifiedPool::take(std::size_t bytes, std::size_t alignment) noexcept {
  const unsigned size_class = slabs::class_for(bytes, alignment);
  if (size_class == size_classes::count) return take_large(bytes, alignment);
  if (slabs::ThreadCache* const cache = slabs::thread_caches.find(*this))
    if (slabs::Bin& bin = cache->bins[size_class]; bin.count != 0) return bin.slots[--bin.count].fill(bytes);
  return take_uncached(size_class, bytes);
}

inline bool UnifiedPool::give_back(Run& run, Address block) noexcept {
  if (!slabs::is_slab(run)) return give_back_large(run, block);
  const Slot slot{block, slabs::live_slot(run, block)};
  if (slot.state == nullptr) return false;
  slot.state->store(0, slabs::relaxed);
  if (slabs::ThreadCache* const cache = slabs::thread_caches.find(*this)) {
    if (slabs::Bin& bin = cache->bins[run.size_class]; bin.count != bin.capacity) {
      bin.slots[bin.count++] = slot;
      return true;
    }
  }
  give_back_uncached(run.size_class, slot);
  return true;
}

}  // namespace weft::runtime
