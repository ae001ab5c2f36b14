// The program's heap under `--weft-stdpar`: the default device's unified pool, behind `new` and `malloc`.
#pragma once

#include "runtime/core/device.hpp"
#include "runtime/os/in_runtime.hpp"

namespace weft::runtime {

/// Nothing here waits for a queue or runs the program's code, since any code may allocate, under any lock. A freed
/// block is reused at once, as the system's are.
class ProgramHeap {
 public:
  /// Starts the heap, if the device has unified memory with one address and no heap has started yet.
  static void start(Device& device);
  /// Ends allocation, since the driver can no longer be used. Existing blocks stay as they are.
  static void close() { open_pool_.store(nullptr, std::memory_order_relaxed); }

  /// Returns the heap's device, or null if the heap is not open.
  static Device* device() { return open_pool_.load(std::memory_order_acquire) != nullptr ? device_ : nullptr; }

  /// Returns whether the device has ever been too full for a block, so that the program's pointers may lead to the
  /// system's heap.
  static bool has_spilled() { return has_spilled_.load(std::memory_order_relaxed); }
  static bool owns(Address address) { return owner_of(address) != nullptr; }

  /// Returns 0 if the block must come from the system.
  [[gnu::always_inline]] static Address allocate(std::size_t bytes, std::size_t alignment) noexcept {
    UnifiedPool* const pool = open_pool_.load(std::memory_order_acquire);
    if (pool == nullptr || InRuntime::is_active()) return 0;
    const Address block = pool->take(bytes, alignment);
    return block != 0 ? block : grow_and_allocate(*pool, bytes, alignment);
  }

  /// Returns false if the block is the system's. Ends the process if it is a stale or an inner pointer.
  [[gnu::always_inline]] static bool free(Address block) noexcept {
    UnifiedPool* const pool = open_pool_.load(std::memory_order_acquire);
    if (pool == nullptr) return owns(block);
    Run* const run = pool->pages().find(block);
    if (run == nullptr) return false;
    if (!pool->give_back(*run, block)) abort_for(block);
    if (pool->pages().has_surplus()) trim(*pool);
    return true;
  }

  /// Returns nothing if the block is the system's.
  static std::optional<std::size_t> size_of(Address block) noexcept;
  static bool resize(Address block, std::size_t bytes) noexcept;

 private:
  static UnifiedPool* owner_of(Address block) {
    UnifiedPool* const pool = pool_.load(std::memory_order_acquire);
    return pool != nullptr && pool->owns(block) ? pool : nullptr;
  }
  static Address grow_and_allocate(UnifiedPool& pool, std::size_t bytes, std::size_t alignment) noexcept;
  static void trim(UnifiedPool& pool) noexcept;
  [[noreturn]] static void abort_for(Address block) noexcept;
  static void watch_forks();

  static constinit inline std::atomic<bool> has_spilled_ = false;
  static constinit inline Device* device_ = nullptr;
  static constinit inline std::atomic<UnifiedPool*> pool_ = nullptr, open_pool_ = nullptr;
};

}  // namespace weft::runtime
