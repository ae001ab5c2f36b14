// Records in the host's IR what the syntax tree has said about const variables.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Replaces each `const_annotation` with `const_attribute`, which does not keep its variable alive as an annotation
/// does. Returns whether there was any.
bool record_const_variables(Module& host);

}  // namespace weft::compiler
