// Pinned host memory for downloads, kept for reuse because drivers are slow to pin it.
#pragma once

#include "runtime/backends/backend.hpp"

#include <map>

namespace weft::runtime {

/// Hands out slots of a few fixed sizes.
class Staging {
 public:
  struct GiveBack {
    void operator()(std::byte* slot) const;

    Staging* owner;
    std::size_t bytes;
  };
  using Slot = std::unique_ptr<std::byte[], GiveBack>;

  explicit Staging(backend::Device& device) : device_(device) {}

  Slot take(std::size_t bytes);

 private:
  struct Shelf {
    std::vector<std::byte*> spare;
    std::size_t total = 0;
  };

  backend::Device& device_;
  std::mutex mutex_;
  std::map<std::size_t, Shelf> shelves_;
};

}  // namespace weft::runtime
