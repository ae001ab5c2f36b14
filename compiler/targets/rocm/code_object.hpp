// From optimised IR to what HIP loads.
#pragma once

#include "compiler/targets/machine.hpp"

namespace weft::compiler {

struct CodeObject {
  std::string bytes;
  // As the kernel's descriptor gives them, after the back end has moved and spilled variables.
  std::uint32_t shared_bytes = 0;
  std::uint32_t private_bytes = 0;
};

/// Runs the back end and then lld. The bitcode gets a context of its own, so threads may call this
/// at once with different machines.
Expected<CodeObject> build_code_object(StringRef bitcode, Machine& machine, unsigned format_version);

/// Sets the version of AMD's code object format, such as 5.
void set_code_object_version(Module& module, unsigned version);

}  // namespace weft::compiler
