// What a foreign shader expects of its launch, read from its SPIR-V.
#pragma once

#include "contract/kernel.hpp"
#include "runtime/backends/vulkan/spirv_words.hpp"

#include <optional>

namespace weft::runtime::vulkan {

struct ShaderInterface {
  /// Throws if the code is not SPIR-V, lacks the kernel, or needs more than storage buffers and push constants.
  ShaderInterface(const image::Kernel& kernel, const Words& code);

  struct Member {
    std::uint32_t offset;
    std::uint32_t bytes;  ///< 0 unless it is a number, a vector or a pointer
  };

  std::array<std::uint32_t, 3> group_size = {};
  /// The specialisation constant that sets each axis, if one does.
  std::array<std::optional<std::uint32_t>, 3> group_size_ids;
  std::uint32_t bindings = 0;  ///< one more than the highest binding number
  std::vector<Member> push_constants;
};

}  // namespace weft::runtime::vulkan
