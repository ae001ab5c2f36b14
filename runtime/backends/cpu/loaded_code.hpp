// Machine code from an image, in executable pages.
#pragma once

#include "contract/programs/cpu.hpp"
#include "runtime/os/system.hpp"

namespace weft::runtime::cpu {

/// `find` gives the address of a function that the code imports, or null.
os::Pages load_code(image::CpuProgram program, const std::string& kernel_name,
                    void* (*find)(const char*) = os::find_symbol);

}  // namespace weft::runtime::cpu
