// The host's floating-point types that are wider than `double`, and their functions in the C library.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Whether the type is x87's or binary128, which is also `__float128`.
inline bool is_long_double(const Type* type) { return type->isX86_FP80Ty() || type->isFP128Ty(); }

/// Returns the name of a function of long double that the module does not define, without the suffix for its type:
/// "sin" for `sinl`, `sinf128` and `sinq`. It is empty for any other call.
StringRef long_double_function(const CallInst& call);

/// Does for long double what `recognise_c_library` does for the other types.
void recognise_long_double_calls(Function& function);

}  // namespace weft::compiler
