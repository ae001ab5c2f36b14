// A texture as a Vulkan image, which always has the general layout.
#pragma once

#include "runtime/backends/vulkan/buffer.hpp"
#include "runtime/backends/vulkan/descriptors.hpp"

namespace weft::runtime::vulkan {

class Texture final : public backend::Texture {
 public:
  /// Uses `setup` to give the image its layout, and waits for that.
  Texture(const Context& context, Descriptors& descriptors, backend::Stream& setup,
          const detail::abi::texture_description& described);
  ~Texture() override;

  std::uint64_t create_handle(const detail::abi::texture_use& use) override;

  void record_copy(VkCommandBuffer commands, const backend::TexelCopy& copy, BufferOffset texels) const;

 private:
  struct Handle {
    Owned<VkImageView> view;
    Descriptors::Binding binding;
    std::uint32_t index;
  };

  bool has_layers() const { return described_.type.shape == detail::texture_shape::layers; }
  bool is_volume() const { return described_.type.shape == detail::texture_shape::volume; }
  void allocate();

  const Context& context_;
  Descriptors& descriptors_;
  const detail::abi::texture_description described_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
  std::vector<Handle> handles_;
};

}  // namespace weft::runtime::vulkan
