// Machine code from an image, in executable pages.
#pragma once

#include "contract/programs/cpu.hpp"
#include "runtime/os/system.hpp"

namespace weft::runtime::cpu {

/// Relocates code and makes it executable. `find` returns the address of an imported function, or null.
os::Pages load_code(image::CpuProgram program, const std::string& kernel_name,
                    void* (*find)(const char*) = os::find_symbol);

}  // namespace weft::runtime::cpu
