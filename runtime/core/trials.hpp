// Times launches on copies of their buffers, so that the caller's data is never touched.
#pragma once

#include "runtime/core/queue.hpp"

#include <map>

namespace weft::runtime {

class Trials {
 public:
  /// The copies are of what the caller's earlier work leaves.
  explicit Trials(Queue& caller);
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;
  ~Trials();

  /// The least of a few runs, and fewer if it is far above `best`. Throws what the launch or its kernel does.
  double seconds(const detail::abi::candidate& launch, double best);

 private:
  struct Copy {
    Address start;
    std::size_t bytes;
  };

  /// Points the arguments to the copies, which it makes on first use.
  void redirect(std::span<std::byte> arguments, const image::Variant& variant);
  void refresh();

  Device& device_;
  const Ref<Queue> queue_;
  std::map<Address, Copy> copies_;  ///< by the original's start
};

}  // namespace weft::runtime
