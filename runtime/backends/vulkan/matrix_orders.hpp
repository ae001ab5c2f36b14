// A driver numbers a thread's elements of a cooperative matrix as it likes, so shaders are renumbered to suit it.
#pragma once

#include "runtime/backends/vulkan/spirv_words.hpp"

#include <weft/contract/tile_layout.hpp>

#include <map>
#include <string>

namespace weft::runtime::vulkan {

/// For each of the compiler's numbers, a byte with the driver's. Sums of floats are listed under `half`.
using MatrixOrders = std::map<std::pair<detail::tiles::element, tile_role>, std::string>;

/// The module's instructions have been checked to fit in it.
void renumber_matrix_elements(Words& module, const MatrixOrders& orders);

}  // namespace weft::runtime::vulkan
