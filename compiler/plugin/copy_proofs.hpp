// Judges the probes that frontend/ast/copy_probes.hpp has put into the host's IR.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct CopyProofs {
  bool has_probes = false;
  bool all_hold = true;
};

/// Reports an error for each type that cannot be copied as bytes, and erases the probes.
CopyProofs prove_copies(Module& host);

}  // namespace weft::compiler
