// The shader that shows a cooperative matrix's layout. Debian's assembler is older than the extension.
#pragma once

#include <weft/contract/tile_layout.hpp>

#include <string>

namespace weft::runtime::vulkan {

/// What its one argument points to.
struct MatrixShaderMemory {
  std::uint8_t matrix[1024];  ///< to load, row by row
  std::uint8_t held[1024];    ///< each thread's first elements, one thread after another
  std::uint32_t length;       ///< how many a thread holds
};

/// For one group of one subgroup.
std::string matrix_shader(detail::tiles::family kind, detail::tiles::element type, tile_role role);

}  // namespace weft::runtime::vulkan
