// Runs external tools on a kernel's code: LLVM's on an AMD code object, and NVIDIA's ptxas on PTX.
#pragma once

#include <string>
#include <string_view>

namespace weft::tool {

std::string amd_assembly_of(std::string_view code_object);

/// Returns a line on a code object's registers and spills.
std::string amd_resources_of(std::string_view code_object);
/// Returns a line on the registers and spills that ptxas reports for `chip`, or on why they are not known.
std::string ptx_resources_of(std::string_view ptx, const std::string& chip);

}  // namespace weft::tool
