// What other tools say of a kernel's code: LLVM's of an AMD code object, and NVIDIA's ptxas of PTX.
#pragma once

#include <string>
#include <string_view>

namespace weft::tool {

std::string amd_assembly_of(std::string_view code_object);

/// Each is a line about registers and spills, or about why they are not known.
std::string amd_resources_of(std::string_view code_object);
std::string ptx_resources_of(std::string_view ptx, const std::string& chip);

}  // namespace weft::tool
