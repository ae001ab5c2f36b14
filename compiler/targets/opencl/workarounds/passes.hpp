// Avoids the patterns that OpenCL drivers miscompile. A bug is NVIDIA's, as of driver 580, unless its comment names
// another vendor.
#pragma once

#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// Returns the workaround passes for OpenCL, which must run after `type_legalisation`.
Pipeline opencl_workarounds();

/// The functions of OpenCL's own <cmath> that Weft does not call.
std::vector<std::string> faulty_math_functions();

}  // namespace weft::compiler
