// The workarounds of source.hpp, for SPIR-V. A specialisation constant applies each only for PoCL on a processor.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Makes the exits of each loop without a barrier depend on the thread, as `true_macro` does.
void vary_independent_loops(Function& function);

/// Returns the address of a shared variable, with a zero added as `shared_macro` adds it. It also names the variable
/// after the kernel, without which PoCL would give all groups the same one.
Value* hide_shared_address(GlobalVariable& variable, Function& kernel);

/// Returns the value of the `opaque_zero` builtin. A function that must stay a call gets a plain zero on PoCL.
Value* spirv_opaque_zero(IRBuilderBase& builder);

}  // namespace weft::compiler
