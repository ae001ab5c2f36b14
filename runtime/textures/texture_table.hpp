// Finds a device's textures by the addresses that kernels hold.
#pragma once

#include "runtime/backends/backend.hpp"

#include <atomic>
#include <map>

namespace weft::runtime {

class TextureTable {
 public:
  struct Entry {
    Address start;  ///< of the texture's buffer
    std::size_t bytes;
    std::shared_ptr<backend::Texture> in_units;  ///< null for a texture in software
  };

  void add(const Entry& entry) {
    const std::lock_guard lock(mutex_);
    by_end_.emplace(entry.start + entry.bytes, entry);
    is_empty_ = false;
  }

  /// The caller must still hold the texture itself.
  void remove(const Entry& entry) {
    const std::lock_guard lock(mutex_);
    by_end_.erase(entry.start + entry.bytes);
    is_empty_ = by_end_.empty();
  }

  bool empty() const { return is_empty_.load(std::memory_order_relaxed); }

  std::optional<Entry> find(Address address) const {
    const std::lock_guard lock(mutex_);
    const auto found = by_end_.upper_bound(address);
    if (found == by_end_.end() || address < found->second.start) return std::nullopt;
    return found->second;
  }

 private:
  mutable std::mutex mutex_;
  std::map<Address, Entry> by_end_;
  std::atomic<bool> is_empty_ = true;
};

}  // namespace weft::runtime
