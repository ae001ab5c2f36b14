#include "runtime/memory/unified_pool.hpp"

#include "runtime/os/in_runtime.hpp"

#include <pthread.h>

namespace weft::runtime {
namespace {

using namespace slabs;
using Use = UnifiedPages::Use;
constexpr std::size_t page_bytes = UnifiedPages::page_bytes;

/// More than any machine has, and small enough that sums of sizes cannot overflow.
constexpr std::size_t max_block_bytes = PageMap<Run>::limit;

UnifiedPages::Request slab_request(unsigned size_class) {
  return {Use::slabs, round_up(std::max(8 * size_classes::bytes_of(size_class), 4 * page_bytes), page_bytes)};
}

UnifiedPages::Request block_request(std::size_t bytes, std::size_t alignment) {
  const std::size_t padded = round_up(bytes + 1, page_bytes) + std::max(alignment, page_bytes) - page_bytes;
  return {padded >= MemoryPool::chunk_bytes / 4 ? Use::one_block : Use::blocks, padded};
}

void link(Run*& first, Run& slab) {
  slab.previous = nullptr;
  slab.next = std::exchange(first, &slab);
  if (slab.next != nullptr) slab.next->previous = &slab;
}

void unlink(Run*& first, Run& slab) {
  (slab.previous != nullptr ? slab.previous->next : first) = slab.next;
  if (slab.next != nullptr) slab.next->previous = slab.previous;
}

}  // namespace

void UnifiedPool::give_back_and_trim(Address block) {
  give_back(block);
  if (pages_.has_surplus()) pages_.trim_to(UINT64_MAX);
}

void UnifiedPool::give_back_after_work(Address block) {
  waiting_bytes_ += size_of(block).value_or(0);
  buffers_.after_submitted_work([this, block] {
    waiting_bytes_ -= size_of(block).value_or(0);
    give_back_and_trim(block);
  });
}

bool UnifiedPool::grow(std::size_t bytes, std::size_t alignment) {
  if (bytes >= max_block_bytes || alignment >= max_block_bytes) return false;
  const unsigned size_class = class_for(bytes, alignment);
  return pages_.grow(size_class == size_classes::count ? block_request(bytes, alignment) : slab_request(size_class));
}

/// Returns the calling thread's cache, or null if it cannot have one.
ThreadCache* UnifiedPool::own_cache() {
  ThreadCaches& caches = thread_caches;
  if (ThreadCache* const known = caches.find(*this); known != nullptr || caches.has_ended) return known;
  static const std::optional<pthread_key_t> at_thread_exit = [] {
    pthread_key_t key{};
    const int failure = pthread_key_create(&key, [](void* /*unused*/) {
      thread_caches.has_ended = true;
      while (const std::unique_ptr<ThreadCache> cache{thread_caches.first}) {
        cache->pool.empty_cache();
        thread_caches.first = cache->next;
      }
    });
    return failure == 0 ? std::optional(key) : std::nullopt;
  }();
  if (!at_thread_exit || pthread_setspecific(*at_thread_exit, &caches) != 0) return nullptr;
  auto* const made = new (std::nothrow) ThreadCache(*this, caches.first, caches_made_++ % arena_count);
  return made != nullptr ? caches.first = made : nullptr;
}

void UnifiedPool::empty_cache() {
  const InRuntime in_runtime;
  ThreadCache* const cache = thread_caches.find(*this);
  for (unsigned i = 0; cache != nullptr && i < size_classes::count; ++i)
    give_back_slots(i, {cache->bins[i].slots, std::exchange(cache->bins[i].count, 0)});
}

Address UnifiedPool::take_uncached(unsigned size_class, std::size_t bytes) noexcept try {
  const InRuntime in_runtime;
  ThreadCache* const cache = own_cache();
  if (Slot only{}; cache == nullptr) return take_slots(0, size_class, {&only, 1}) != 0 ? only.fill(bytes) : 0;
  Bin& bin = cache->bins[size_class];
  bin.count = take_slots(cache->arena, size_class, {bin.slots, bin.capacity / 2});
  std::reverse(bin.slots, bin.slots + bin.count);  // Consecutive blocks then have rising addresses.
  return bin.count != 0 ? bin.slots[--bin.count].fill(bytes) : 0;
} catch (const std::bad_alloc&) {
  return 0;
}

void UnifiedPool::give_back_uncached(unsigned size_class, Slot slot) noexcept {
  const InRuntime in_runtime;
  ThreadCache* const cache = own_cache();
  if (cache == nullptr) return give_back_slots(size_class, {&slot, 1});
  Bin& bin = cache->bins[size_class];
  if (const std::uint32_t older = bin.count / 2; bin.count == bin.capacity) {
    give_back_slots(size_class, {bin.slots, older});
    std::copy(bin.slots + older, bin.slots + bin.count, bin.slots);
    bin.count -= older;
  }
  bin.slots[bin.count++] = slot;
}

std::size_t UnifiedPool::take_slots(unsigned arena, unsigned size_class, std::span<Slot> slots) {
  auto& [mutex, first] = slabs_with_room_[arena][size_class];
  const std::lock_guard lock(mutex);
  if (Run* const made = first == nullptr ? make_slab(arena, size_class) : nullptr) link(first, *made);
  std::size_t count = 0;
  for (; count < slots.size() && first != nullptr; ++count) {
    Run& slab = *first;
    slots[count] = {slab.start + Address{slab.first_free} * slab.slot_bytes.load(relaxed),
                    &slab.slots[slab.first_free]};
    slab.first_free = slots[count].state->load(relaxed);
    if (++slab.taken == slab.slot_count) unlink(first, slab);
  }
  return count;
}

void UnifiedPool::give_back_slots(unsigned size_class, std::span<const Slot> slots) {
  std::unique_lock<std::mutex> lock;
  for (const Slot& slot : slots) {
    Run& slab = *pages_.find(slot.address);
    auto& [mutex, first] = slabs_with_room_[slab.arena][size_class];
    if (lock.mutex() != &mutex) {
      lock = {};  // Holding two could deadlock.
      lock = std::unique_lock(mutex);
    }
    slot.state->store(std::exchange(slab.first_free, slot.state - slab.slots.get()), relaxed);
    if (slab.taken-- == slab.slot_count) link(first, slab);
    if (slab.taken != 0) continue;
    unlink(first, slab);
    give_back_large(slab, slab.block);
  }
}

Run* UnifiedPool::make_slab(unsigned arena, unsigned size_class) {
  const UnifiedPages::Request request = slab_request(size_class);
  const std::size_t slot_bytes = size_classes::bytes_of(size_class), count = request.bytes / slot_bytes;
  auto slots = std::make_unique<std::atomic<std::uint16_t>[]>(count);
  for (std::size_t i = 0; i < count; ++i) slots[i].store(i + 1, relaxed);
  return pages_.take(request, [&](Run& slab) {
    slab.slot_bytes.store(slot_bytes, relaxed);
    slab.size_class = size_class;
    slab.arena = arena;
    slab.slot_count = count;
    slab.reciprocal = divide_up(std::uint64_t{1} << reciprocal_bits, slot_bytes);
    slab.slots = std::move(slots);
    slab.first_free = slab.taken = 0;
  });
}

Address UnifiedPool::take_large(std::size_t bytes, std::size_t alignment) noexcept try {
  if (bytes >= max_block_bytes || alignment >= max_block_bytes) return 0;
  const InRuntime in_runtime;
  const Run* const made = pages_.take(block_request(bytes, alignment), [&](Run& run) {
    run.block = round_up(run.start, alignment);
    run.block_bytes.store(bytes, relaxed);
    run.was_used_by_kernel.store(false, relaxed);
  });
  return made != nullptr ? made->block : 0;
} catch (const std::bad_alloc&) {
  return 0;
}

bool UnifiedPool::give_back_large(Run& run, Address block) noexcept try {
  if (run.block != block) return false;
  const InRuntime in_runtime;
  pages_.give_back(run);
  return true;
} catch (const std::bad_alloc&) {
  return true;  // The pages are merely not reused.
}

Location UnifiedPool::locate(Address address) const {
  if (!owns(address)) return {};
  const std::lock_guard lock(pages_.mutex());
  const Run* const run = pages_.find(address);
  if (run == nullptr) return {};
  backend::Span block{run->block, run->block_bytes.load(relaxed)};
  if (is_slab(*run)) {
    const std::size_t index = slot_index(*run, address);
    const std::uint16_t state = index < run->slot_count ? run->slots[index].load(relaxed) : 0;
    block = {(state & live) != 0 ? run->start + index * run->slot_bytes.load(relaxed) : 0, state % std::size_t{live}};
  }
  if (block.start == 0 || address < block.start) return {Location::Kind::destroyed};
  const std::size_t offset = address - block.start;
  if (offset > block.bytes) return {Location::Kind::past_buffer};
  return {Location::Kind::buffer, block.bytes - offset, offset, true, true};
}

std::optional<std::size_t> UnifiedPool::size_of(Address block) const {
  const Run* const run = pages_.find(block);
  if (run == nullptr) return std::nullopt;
  if (!is_slab(*run)) return run->block == block ? std::optional(run->block_bytes.load(relaxed)) : std::nullopt;
  const std::atomic<std::uint16_t>* const state = live_slot(*run, block);
  return state != nullptr ? std::optional<std::size_t>(state->load(relaxed) % live) : std::nullopt;
}

bool UnifiedPool::resize(Address block, std::size_t bytes) {
  if (!size_of(block)) return false;
  Run& run = *pages_.find(block);
  const std::size_t room = is_slab(run) ? run.slot_bytes.load(relaxed) : run.start + run.bytes - block;
  if (bytes >= room || bytes + size_classes::min_bytes < room / 2) return false;
  is_slab(run) ? live_slot(run, block)->store(live | bytes, relaxed) : run.block_bytes.store(bytes, relaxed);
  return true;
}

Run* UnifiedPool::large_block_at(Address address) const {
  Run* const run = pages_.find(address);
  return run != nullptr && run->block != 0 ? run : nullptr;
}

bool UnifiedPool::mark_used_by_kernel(Address address) {
  Run* const run = large_block_at(address);
  if (run != nullptr && !run->was_used_by_kernel.load(relaxed)) run->was_used_by_kernel.store(true, relaxed);
  return run != nullptr;
}

bool UnifiedPool::was_used_by_kernel(Address address) const {
  const Run* const run = large_block_at(address);
  return run != nullptr && run->was_used_by_kernel.load(relaxed);
}

}  // namespace weft::runtime
