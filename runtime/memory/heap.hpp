// The heap that a device's kernels allocate from.
#pragma once

#include "runtime/core/device.hpp"

#include <shared_mutex>

namespace weft::runtime {

class Queue;

/// One device's heap and stack limit. The memory is allocated when a launch first needs it. Never destroyed.
class Heap {
 public:
  explicit Heap(Device& device) : device_(device) {}

  /// The bytes that blocks can take, including their headers.
  std::uint64_t size();
  /// Waits for the kernels that use the heap. Throws if they have left any block allocated.
  void set_size(std::uint64_t bytes);
  std::uint64_t stack_limit();
  /// Waits for the kernels that use the heap.
  void set_stack_limit(std::uint64_t bytes);

  /// Returns the heap's address, and creates the heap if there is none.
  Address address();
  /// Queues the commands that make an empty heap like this one, in a buffer of the same size.
  void format(Queue& queue, Address buffer);

  /// Prepares for work on `timeline` that uses the heap, which the caller submits while it holds the lock. After a
  /// failure, this first waits for all such work and frees what the failed launches allocated.
  [[nodiscard]] std::shared_lock<std::shared_mutex> enter(Timeline& timeline);
  /// Forgets a timeline that has finished its last work.
  void leave(const Timeline& timeline);
  /// Returns a number for a launch or a graph run, which marks the blocks that it allocates.
  std::uint32_t next_owner();

  /// Notes that a kernel has failed on the device. Returns what to add to its message, if it ran out of heap or stack.
  std::string note_failure(std::string_view text);

 private:
  void create();
  void wait_for_users();

  Device& device_;
  std::atomic<std::uint64_t> size_ = 0, stack_limit_ = 0;  ///< each is 0 until it is first needed
  std::atomic<bool> is_size_chosen_ = false;               ///< by the user
  std::atomic<Address> address_ = 0;
  std::atomic<std::uint32_t> owners_ = 0;
  std::atomic<bool> needs_sweep_ = false;

  std::shared_mutex changing_;  ///< held exclusively while the host reads or changes the heap
  std::mutex users_mutex_;
  std::map<const Timeline*, Ref<Timeline>> users_;
};

Heap& heap_of(const Device& device);

/// Returns the offset of the heap's address in the kernel's argument block, if it has one.
std::optional<std::uint32_t> heap_slot(const image::Kernel& kernel);

}  // namespace weft::runtime
