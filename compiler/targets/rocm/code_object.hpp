// From optimised IR to what HIP loads.
#pragma once

#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

struct CodeObject {
  std::string bytes;
  // The sizes come from the kernel's descriptor, so they include the back end's spills.
  std::uint32_t shared_bytes = 0;
  std::uint32_t private_bytes = 0;
};

/// Runs the back end and then lld.
Expected<CodeObject> build_code_object(Module& module);

}  // namespace weft::compiler
