// The `cpu` target: machine code for the host's architecture, apart from the host's own.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

Expected<std::unique_ptr<Target>> create_cpu_target(ArrayRef<StringRef> chips, const Triple& host, Library& library);

}  // namespace weft::compiler
