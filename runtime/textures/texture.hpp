// What a `weft::texture` refers to: an image in the device's texture units, or else texels in a buffer.
#pragma once

#include "runtime/core/queue.hpp"

namespace weft::runtime {

class Texture {
 public:
  using Description = detail::abi::texture_description;
  using Size = detail::abi::texture_size;

  Texture(Queue& queue, const Description& described);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  detail::abi::texture_handle handle_for(detail::abi::texture_use use);

  /// Implements `abi::copy_texels`.
  void copy(Queue& queue, std::uint32_t level, Size origin, const detail::abi::box& texels, bool is_to_texture);

 private:
  std::size_t texel_bytes() const { return described_.type.format.bytes(); }
  Size size_of(std::uint32_t level) const { return described_.size.halved(level, described_.type.shape); }
  /// Returns the bytes that the levels before this one take in software.
  std::size_t bytes_before(std::uint32_t level) const;
  std::shared_ptr<backend::Texture> create_in_units(Queue& queue) const;
  void copy_in_units(Queue& queue, backend::TexelCopy copy, const detail::abi::box& texels) const;

  Device& device_;
  const Description described_;
  TextureTable::Entry entry_ = {};

  std::mutex mutex_;
  std::map<std::array<std::uint8_t, sizeof(detail::abi::texture_use)>, std::uint64_t> native_handles_;
};

}  // namespace weft::runtime
