// What a kernel does with the objects that it must be passed or must declare.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct Usage {
  bool written = false, indexed = false;
  bool invariant = true;  ///< every access is an invariant load
};

/// Every object but the variables, in order of first use. Null stands for any buffer.
MapVector<Value*, Usage> global_objects(Module& module);

}  // namespace weft::compiler
