// Pinned host memory for downloads, kept for reuse because drivers are slow to pin it.
#pragma once

#include "runtime/backends/backend.hpp"

#include <map>

namespace weft::runtime {

/// Hands out slots of a few fixed sizes.
class Staging {
 public:
  struct Recycle {
    void operator()(std::byte* slot) const;

    Staging* owner;
    std::size_t bytes;
  };
  using Slot = std::unique_ptr<std::byte[], Recycle>;

  explicit Staging(backend::Device& device) : device_(device) {}

  Slot take(std::size_t bytes);

 private:
  struct SizeClass {
    std::vector<std::byte*> spare;
    std::size_t total = 0;
  };

  backend::Device& device_;
  std::mutex mutex_;
  std::map<std::size_t, SizeClass> size_classes_;
};

}  // namespace weft::runtime
