// The vector form of each instruction that is neither control flow nor an access of memory.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Builds whichever of a base, a guard and a vector the instruction's pattern calls for.
Lanes::Forms translate(Lanes& lanes, Instruction& instruction);

/// Returns the vector form of the instruction, built from its operands' vectors.
Value* widen(Lanes& lanes, Instruction& instruction);

/// Runs a copy of the instruction for each active lane in turn. For a cmpxchg it returns just the old values.
Value* serialise(Lanes& lanes, Instruction& instruction);

/// A comparison, with its operands swapped if necessary so that a uniform operand is the bound.
struct BoundTest {
  Value *index, *bound;
  CmpInst::Predicate predicate;
};
BoundTest as_bound_test(const Lanes& lanes, const ICmpInst& test);

/// Inserts a copy of the instruction with other operands.
Instruction* copy_with(IRBuilderBase& builder, const Instruction& instruction, ArrayRef<Value*> operands);

}  // namespace weft::compiler
