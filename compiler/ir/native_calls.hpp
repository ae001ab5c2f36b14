// Calls of a shading language's built-in functions, which the emitter prints by name.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Calls a function that has no side effects and returns its first argument's type, such as Metal's "fast::sin". With
/// no arguments, it returns a `bool`.
Value* call_native(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments);

/// Calls a function that stays where it is, because it writes memory or is a collective, or else reads memory.
CallInst* call_native_in_order(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments,
                               bool only_reads = false);

/// The name that either of these was given. Empty for any other call.
StringRef native_name(const CallInst& call);

}  // namespace weft::compiler
