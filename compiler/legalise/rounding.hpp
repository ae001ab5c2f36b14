// Rounding to whole numbers, for targets whose own is missing or wrong.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Makes floor, ceil, trunc and roundeven of these types from additions. They stay exact.
/// `expand_intrinsics` has reduced the other ways of rounding to these.
void expand_rounding(Function& function, ArrayRef<Type::TypeID> types);

/// Computes `std::round` as the truncation of a sum.
Value* round_by_truncating(IRBuilderBase& builder, Value* x);

}  // namespace weft::compiler
