// The shader that reveals a cooperative matrix's layout. It is built here because Debian's spirv-as predates the
// extension.
#pragma once

#include <weft/contract/tile_layout.hpp>

#include <string>

namespace weft::runtime::vulkan {

/// The memory that the shader's only argument points to.
struct MatrixShaderMemory {
  std::uint8_t matrix[1024];  ///< the input matrix, in row-major order
  std::uint8_t held[1024];    ///< each thread's first elements, one thread after another
  std::uint32_t length;       ///< the number of elements that a thread holds
};

/// Returns the probe's SPIR-V, which must run as one group of one subgroup.
std::string matrix_shader(detail::tiles::family kind, detail::tiles::element type, tile_role role);

}  // namespace weft::runtime::vulkan
