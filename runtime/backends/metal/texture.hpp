// A texture that kernels only read, as an MTLTexture.
#pragma once

#include "runtime/backends/metal/commands.hpp"

namespace weft::runtime::metal {

class Texture final : public backend::Texture {
 public:
  using Description = detail::abi::texture_description;

  /// Implements `backend::Device::create_texture`.
  static backend::IfSupported<std::unique_ptr<backend::Texture>> create(const Gpu& gpu, TextureTable& table,
                                                                        const Description& described);

  Texture(TextureTable& table, const Description& described, Owned texture)
      : table_(table), described_(described), texture_(std::move(texture)) {}
  ~Texture() override;

  std::uint64_t create_handle(const detail::abi::texture_use& use) override;

  void encode_copy(Commands& commands, const backend::TexelCopy& copy, BufferOffset texels) const;

 private:
  TextureTable& table_;
  const Description described_;
  Owned texture_;
  std::vector<std::uint32_t> handles_;
};

}  // namespace weft::runtime::metal
