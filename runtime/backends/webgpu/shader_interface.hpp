// Reads what a foreign WGSL kernel needs from its launch. WebGPU has no reflection, and finds a binding that is too
// small only when it is too late to fail just that launch.
#pragma once

#include "runtime/backends/common/grid.hpp"
#include "runtime/backends/webgpu/gpu.hpp"

#include <map>
#include <optional>

namespace weft::runtime::webgpu {

struct ShaderInterface {
  struct Member {
    std::uint64_t offset, bytes;
  };

  struct Variable {
    BindingLayout::Kind kind;
    std::uint64_t min_bytes;
    std::vector<Member> members;  ///< those of a structure, or else the whole value
  };

  /// Throws `std::invalid_argument` with the reason if it cannot read the source, which need not be valid.
  ShaderInterface(std::string_view source, std::string_view entry);

  Extent group_size = {1, 1, 1};
  std::map<std::uint32_t, Variable> variables;  ///< by binding
};

}  // namespace weft::runtime::webgpu
