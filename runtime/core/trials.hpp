// Times launches on copies of their buffers, so that the caller's data is never touched.
#pragma once

#include "runtime/core/queue.hpp"

#include <map>

namespace weft::runtime {

class Trials {
 public:
  /// Trials start after the caller's earlier work, so the copies hold its results.
  explicit Trials(Queue& caller);
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;
  ~Trials();

  /// Returns the minimum time of a few runs, and stops early if it is far above `best`. Throws if the launch or its
  /// kernel fails.
  double seconds(const detail::abi::candidate& launch, double best);

 private:
  struct Copy {
    Address start;
    std::size_t bytes;
    bool is_heap;  ///< each run starts with an empty heap, and not with a copy of the device's
  };

  /// Points the arguments to copies of their buffers, which are allocated on first use.
  void redirect(std::span<std::byte> arguments, const LoadedKernel& loaded);
  void refresh();

  Device& device_;
  const Ref<Queue> queue_;
  std::map<Address, Copy> copies_;  ///< by the original's start
};

}  // namespace weft::runtime
