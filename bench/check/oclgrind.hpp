// Runs the benchmark's OpenCL C kernels on Oclgrind, with its detection of races.
#pragma once

#include <weft/host/grid.hpp>

#include <span>
#include <vector>

namespace bench {

/// The kernel's parameters are the output, the inputs and then the sizes. Gives the seconds that it ran.
double run_on_oclgrind(const char* kernel, const weft::grid& grid, std::span<std::byte> output,
                       const std::vector<std::span<const std::byte>>& inputs, const std::vector<std::uint32_t>& sizes,
                       unsigned threads);

}  // namespace bench
