// The `vulkan` target: SPIR-V, written directly.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

Expected<std::unique_ptr<Target>> create_vulkan_target(ArrayRef<StringRef> chips, const Triple& host, Library& library);

}  // namespace weft::compiler
