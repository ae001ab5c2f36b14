// Keeps OpenCL drivers from the patterns that they compile wrongly. A bug is NVIDIA's, as of driver 580, unless its
// comment names another vendor.
#pragma once

#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Expects legal types.
Pipeline opencl_workarounds();

/// The functions of OpenCL's own <cmath> that Weft does not call.
std::vector<std::string> faulty_math_functions();

}  // namespace weft::compiler
