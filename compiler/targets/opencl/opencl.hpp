// The `opencl` target: OpenCL C 1.2, which every driver compiles.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

Expected<std::unique_ptr<Target>> create_opencl_target(ArrayRef<StringRef> chips, const Triple& host, Library& library);

}  // namespace weft::compiler
