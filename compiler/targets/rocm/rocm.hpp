// The `rocm` target: a code object for each AMD chip, or family of them.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

/// Each of `chips` ("gfx942", "gfx11-generic") gets a variant. Without any, they are those of
/// WEFT_ROCM_CHIPS, or else CDNA 2 to 4 and RDNA 2 to 4.
Expected<std::unique_ptr<Target>> create_rocm_target(ArrayRef<StringRef> chips, const Triple& host, Library& library);

}  // namespace weft::compiler
