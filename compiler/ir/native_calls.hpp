// Calls of a shading language's built-in functions, which the emitter prints by name.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Calls a function that has no side effects and returns its first argument's type, such as Metal's "fast::sin". With
/// no arguments, it returns a `bool`.
Value* call_native(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments);

/// The name that `call_native` was given. Empty for any other call.
StringRef native_name(const CallInst& call);

}  // namespace weft::compiler
