// One kernel from each file of the program, which shows the devices that the file has code for.
#pragma once

#include "contract/kernel.hpp"

namespace weft::runtime {

void add_sample(const std::byte* image);
void remove_sample(const std::byte* image);
/// Of the files that are loaded now.
std::vector<image::Kernel> program_samples();

}  // namespace weft::runtime
