// The `cuda` target: PTX, which the driver compiles for the card that it finds.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

/// Each of `chips` ("sm_61") gets a variant. Without any, the baseline is sm_60.
Expected<std::unique_ptr<Target>> create_cuda_target(ArrayRef<StringRef> chips, const Triple& host, Library& library);

}  // namespace weft::compiler
