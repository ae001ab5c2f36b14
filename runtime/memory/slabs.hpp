// The slots that hold small blocks of unified memory, and each thread's cache of free ones.
#pragma once

#include "runtime/memory/size_classes.hpp"
#include "runtime/memory/unified_pages.hpp"

namespace weft::runtime {

class UnifiedPool;

namespace slabs {

inline constexpr auto relaxed = std::memory_order_relaxed;
/// A slot's state is this bit and its block's size. Without the bit, it is the index of its slab's next free slot.
inline constexpr std::uint16_t live = size_classes::max_bytes;
inline constexpr int reciprocal_bits = 40;
inline constexpr std::size_t max_cached_slots = 64, max_cached_bytes = 64 << 10;

/// Threads take turns among this many sets of slabs, so that they seldom share a lock or a cache line.
inline constexpr unsigned arena_count = 16;

/// Returns the size class of a small block, or `size_classes::count` for a large one.
inline unsigned class_for(std::size_t bytes, std::size_t alignment) {
  if (alignment > size_classes::min_bytes) {
    if (alignment > UnifiedPages::page_bytes) return size_classes::count;
    // The class that follows is a multiple of the alignment, and slabs start on pages.
    bytes |= alignment - 1;
  }
  return bytes < size_classes::max_bytes ? size_classes::above(bytes) : size_classes::count;
}

inline std::size_t slot_index(const Run& slab, Address address) {
  return (address - slab.start) * slab.reciprocal >> reciprocal_bits;
}

/// Returns the state of the slot whose live block starts at an address, or null if there is none.
inline std::atomic<std::uint16_t>* live_slot(const Run& slab, Address block) {
  const std::size_t index = slot_index(slab, block);
  if (index >= slab.slot_count || slab.start + index * slab.slot_bytes.load(relaxed) != block) return nullptr;
  return (slab.slots[index].load(relaxed) & live) != 0 ? &slab.slots[index] : nullptr;
}

inline bool is_slab(const Run& run) { return run.slot_bytes.load(relaxed) != 0; }

struct Slot {
  Address fill(std::size_t bytes) const {
    state->store(live | bytes, relaxed);
    return address;
  }

  Address address;
  std::atomic<std::uint16_t>* state;
};

struct Bin {
  std::uint32_t count = 0, capacity;
  Slot slots[max_cached_slots];
};

struct ThreadCache {
  ThreadCache(UnifiedPool& owner, ThreadCache* others, unsigned own_arena)
      : pool(owner), next(others), arena(own_arena) {
    for (unsigned i = 0; i < size_classes::count; ++i)
      bins[i].capacity = std::min(max_cached_slots, max_cached_bytes / size_classes::bytes_of(i));
  }

  UnifiedPool& pool;
  ThreadCache* next;
  const unsigned arena;
  Bin bins[size_classes::count];
};

/// Has no destructor, since other destructors allocate and free until the thread's very end.
struct ThreadCaches {
  ThreadCache* find(const UnifiedPool& pool) const {
    ThreadCache* cache = first;
    while (cache != nullptr && &cache->pool != &pool) cache = cache->next;
    return cache;
  }

  ThreadCache* first = nullptr;
  bool has_ended = false;
};

inline constinit thread_local ThreadCaches thread_caches;

}  // namespace slabs
}  // namespace weft::runtime
