// Turns the records that kernels' printf calls leave into text.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace weft::runtime {

/// Gives the texts of the kernel with a number, or null if there is none.
using TextsOfKernel = std::function<const std::vector<std::string>*(std::uint32_t)>;

/// What the host's printf would have written, for records as `image::OutputHeader` describes them.
/// A faulty kernel may have overwritten them, so a record that makes no sense is left out.
std::string format_output(std::span<const std::uint32_t> words, const TextsOfKernel& texts_of);

}  // namespace weft::runtime
