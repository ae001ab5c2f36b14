// One sample kernel from each source file of the program, which shows the devices that the file has code for.
#pragma once

#include "contract/kernel.hpp"

namespace weft::runtime {

void add_sample(const std::byte* image);
void remove_sample(const std::byte* image);
/// Returns the samples of the files that are currently loaded.
std::vector<image::Kernel> program_samples();

}  // namespace weft::runtime
