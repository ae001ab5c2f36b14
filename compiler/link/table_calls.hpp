// Calls through constant tables of functions, which is how std::visit works.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Turns each call through a constant table of functions into a switch of direct calls.
///
///   before:  %f = load ptr, ptr (@table + %offset);  call %f(%x)
///   after:   switch %offset:  0: call @first(%x);  8: call @second(%x)
void expand_table_calls(Function& function);

}  // namespace weft::compiler
