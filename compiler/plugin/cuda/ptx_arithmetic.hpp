// What PTX's arithmetic instructions compute.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// An instruction's name and its modifiers, as in `mad.lo.cc.u32`.
struct PtxOpcode {
  explicit PtxOpcode(StringRef text) : modifiers(split(text.split('.').second, '.')), name(text.split('.').first) {}

  bool has(StringRef modifier) const { return is_contained(modifiers, modifier); }

  SmallVector<StringRef> modifiers;  ///< the last is the type
  StringRef name;
};

/// Returns the type that a name such as "u32" stands for, or null.
Type* ptx_type(StringRef name, LLVMContext& context);

/// Reads the operand at a position as a type. It returns null if it cannot.
using PtxSource = function_ref<Value*(unsigned, Type*)>;

/// Emits an instruction and returns its result, or null if it does not know the instruction or one of its modifiers.
/// `carry` is the flag that `.cc` sets, which starts null.
Value* emit_ptx_arithmetic(IRBuilderBase& builder, const PtxOpcode& opcode, PtxSource source, Value*& carry);

}  // namespace weft::compiler
