// Gives a forked child its own copy of unified memory. A driver's mapping would be shared with the parent, or missing.
#pragma once

#include "runtime/memory/unified_pages.hpp"

namespace weft::runtime {

/// A copy of the pages in use, made in the parent just before the fork. No run starts or ends while it exists.
class ForkCopy {
 public:
  explicit ForkCopy(UnifiedPages& pages);
  ForkCopy(const ForkCopy&) = delete;
  ForkCopy& operator=(const ForkCopy&) = delete;
  ~ForkCopy();

  /// Puts the copy in the place of the driver's mappings, or else ends the child.
  void install_in_child() noexcept;

 private:
  const std::lock_guard<std::mutex> lock_;
  const std::vector<backend::Span> chunks_;
  std::size_t bytes_ = 0;
  std::byte* copy_ = nullptr;  ///< of all chunks, one after another; null if memory was exhausted
};

}  // namespace weft::runtime
