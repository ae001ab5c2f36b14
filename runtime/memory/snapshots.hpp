// A queue's copies of the host's mutable variables. Each queue has its own, which it updates in its own order, so a
// launch waits neither for the host nor for another queue.
#pragma once

#include "contract/host_object.hpp"
#include "runtime/core/queue.hpp"

#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace weft::runtime {

/// Gives one launch the use of a queue's copies. No other thread updates them while this object lives.
///
/// A launch that a graph records gets copies of its own instead, which never change and last as long as the graph.
class Snapshots {
 public:
  explicit Snapshots(Queue& queue);
  Snapshots(const Snapshots&) = delete;
  Snapshots& operator=(const Snapshots&) = delete;
  ~Snapshots();

  /// Returns where the variable's copy is. Call it once for each variable, and then call `update`.
  Address reserve(const image::HostObject& object);
  /// Queues an upload of the part of `value` that differs from what the copy holds.
  void update(const image::HostObject& object, Address copy, std::span<const std::byte> value);

  /// Frees the copies of a queue that has finished all its work.
  static void release(Queue& queue);

 private:
  struct Store;
  struct Stores;

  void upload(Address to, std::span<const std::byte> bytes);

  Queue& queue_;
  Store& store_;
  const std::lock_guard<std::mutex> lock_;
  std::unique_ptr<Queue> loader_;  ///< fills the copies for a graph
  std::vector<Address> recorded_;
};

}  // namespace weft::runtime
