// The `metal` target: Metal Shading Language, which macOS compiles when a kernel is first launched.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

Expected<std::unique_ptr<Target>> create_metal_target(ArrayRef<StringRef> chips, const Triple& host, Library& library);

}  // namespace weft::compiler
