// The buffer through which kernels reach a device's textures and samplers.
#pragma once

#include "runtime/backends/metal/buffer.hpp"

#include <map>

namespace weft::runtime::metal {

/// A snapshot of the textures in the table. Holding it keeps them alive, which making them resident does not.
struct ResidentTextures {
  std::vector<Owned> owners;
  std::vector<Id> textures;
};

/// The caller holds an autorelease pool.
class TextureTable {
 public:
  explicit TextureTable(const Gpu& gpu);

  BufferOffset buffer() const { return entries_.at(0); }
  std::shared_ptr<const ResidentTextures> residents();

  /// Returns the index of the new entry, which is never 0.
  std::uint32_t add(Owned texture, sampler how);
  void remove(std::uint32_t index) noexcept;

 private:
  Id sampler_for(sampler how);

  const Gpu& gpu_;
  const Buffer entries_;

  std::mutex mutex_;
  std::vector<std::uint32_t> unused_;
  std::map<std::uint32_t, Owned> textures_;
  std::shared_ptr<const ResidentTextures> residents_;  ///< null after a change
  std::map<std::tuple<filter_mode, edge_mode, filter_mode>, Owned> samplers_;
};

}  // namespace weft::runtime::metal
