// libclc computes on with any argument, and only at the end selects the result for a special one.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Makes that harmless in one of its functions: a conversion out of range gives some integer instead
/// of poison, and no index leaves its table.
///
///   before:  %i = fptosi double %x to i64      after:  %i = freeze (fptosi double %x to i64)
///            gep double, @table, %i                    gep double, @table, umin(freeze %i, 36)
void guard_libclc_function(Function& function);

}  // namespace weft::compiler
