// Formats the records that kernels' printf calls write.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace weft::runtime {

/// Returns the string table of the kernel with a given number, or null if there is no such kernel.
using TextsOfKernel = std::function<const std::vector<std::string>*(std::uint32_t)>;

/// Returns what the host's printf would have written for records in the format of `image::OutputHeader`. A faulty
/// kernel may have overwritten them, so malformed records are skipped.
std::string format_output(std::span<const std::uint32_t> words, const TextsOfKernel& texts_of);

}  // namespace weft::runtime
