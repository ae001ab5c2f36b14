// One call of an intrinsic.
#pragma once

#include "compiler/lower/simd/builder.hpp"

namespace weft::compiler::simd {

/// Decodes x86's rounding control. The value 4 asks for the current mode, which in a kernel is always to nearest.
inline Rounding x86_rounding(unsigned control) {
  return (control & 4) != 0 ? Rounding::nearest : static_cast<Rounding>(control & 3);
}

/// Builds the code that replaces a call.
struct Operation : Builder {
  Operation(CallInst& call, StringRef name, bool is_masked)
      : Builder(call), call(call), name(name), type(call.getType()), is_masked(is_masked) {}

  Value* operator[](unsigned index) const { return call.getArgOperand(index); }
  Value* last() const { return call.getArgOperand(call.arg_size() - 1); }
  unsigned immediate(unsigned index) const { return constant_argument(call, index); }
  bool has(StringRef part) const { return name.contains(part); }
  /// Stands for the result of an operation that has none.
  Value* done() { return getTrue(); }

  /// The rounding that the last argument of an AVX-512 operation asks for.
  Rounding embedded_rounding() const { return x86_rounding(immediate(call.arg_size() - 1)); }

  /// Applies the masking of AVX-512, if the operation has it: argument `index` has the values of the unselected lanes,
  /// and the next is the mask. Lanes beyond those of `result` are zero.
  Value* merge(Value* result, unsigned index) {
    if (is_masked) {
      Value* const selected = flags(call.getArgOperand(index + 1), count(result));
      result = CreateSelect(selected, result, with_count(call.getArgOperand(index), count(result)));
    }
    return with_count(result, count(type));
  }

  CallInst& call;
  StringRef name;  ///< without the instruction set, the width and "mask."
  Type* type;      ///< of the result
  bool is_masked;
};

}  // namespace weft::compiler::simd
