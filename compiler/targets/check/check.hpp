// Unoptimised code for the host's processor, which tells the runtime of all that it does.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

Expected<std::unique_ptr<Target>> create_check_target(ArrayRef<StringRef> chips, const Triple& host, Library& library);

}  // namespace weft::compiler
