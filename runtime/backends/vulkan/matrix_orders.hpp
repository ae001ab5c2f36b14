// A driver may order a thread's elements of a cooperative matrix as it likes, so shaders are renumbered to match.
#pragma once

#include "runtime/backends/vulkan/spirv_words.hpp"

#include <weft/contract/tile_layout.hpp>

#include <map>
#include <string>

namespace weft::runtime::vulkan {

/// For each element type and role, a string that maps the compiler's element index to the driver's. Float accumulators
/// are listed under `half`.
using MatrixOrders = std::map<std::pair<detail::tiles::element, tile_role>, std::string>;

/// Rewrites a module's element indices. The lengths of its instructions must already have been validated.
void renumber_matrix_elements(Words& module, const MatrixOrders& orders);

}  // namespace weft::runtime::vulkan
