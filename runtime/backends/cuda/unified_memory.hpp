// A card's chunks of unified memory: managed memory while that fits the card, and page-locked host memory otherwise.
#pragma once

#include "runtime/backends/cuda/context.hpp"

#include <set>

namespace weft::runtime::cuda {

class UnifiedMemory {
 public:
  /// Without concurrent managed access, the host may touch no managed memory while any kernel runs.
  UnifiedMemory(const Context& context, bool has_concurrent_managed_access);

  /// Returns 0 if memory is exhausted.
  Address allocate(std::size_t bytes);
  void free(Address chunk, std::size_t bytes) noexcept;

 private:
  Address allocate_managed(std::size_t bytes);

  const Context& context_;
  const bool uses_managed_memory_;

  std::mutex mutex_;
  std::set<Address> managed_;
  std::uint64_t managed_bytes_ = 0;
};

}  // namespace weft::runtime::cuda
