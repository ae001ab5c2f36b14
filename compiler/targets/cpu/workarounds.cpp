#include "compiler/targets/cpu/workarounds.hpp"

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

bool may_merge_bits(const Value* value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<User>(value)->getOperand(0);
  using namespace PatternMatch;
  return match(value, m_Or(m_Value(), m_Value())) || match(value, m_Xor(m_Value(), m_Value())) ||
         match(value, m_CopySign(m_Value(), m_Value()));
}

bool may_become_shift(const Instruction& instruction) {
  return instruction.isShift() || isa<IntrinsicInst>(instruction) ||
         is_contained<unsigned>({Instruction::Mul, Instruction::UDiv, Instruction::SDiv}, instruction.getOpcode());
}

}  // namespace

void unmask_bitwise_merges(Function& function) {
  for (SelectInst* choice : all<SelectInst>(function)) {
    const unsigned bits = choice->getType()->getScalarSizeInBits();
    if (!choice->getCondition()->getType()->isVectorTy() || (bits != 32 && bits != 64)) continue;
    IRBuilder<> builder(choice);
    // `llvm.arithmetic.fence` takes only floating point, and emits no code.
    Type* const real = choice->getType()->getWithNewType(bits == 32 ? builder.getFloatTy() : builder.getDoubleTy());
    for (Use& arm : drop_begin(choice->operands()))
      if (may_merge_bits(arm))
        arm = builder.CreateBitCast(builder.CreateArithmeticFence(builder.CreateBitCast(arm, real), real),
                                    arm->getType());
  }
}

void hide_odd_shifts(Function& function) {
  if (!function.getParent()->getTargetTriple().isX86()) return;
  for (Instruction* shift : all<Instruction>(function)) {
    Type* const type = shift->getType();
    if (!type->isIntegerTy() || isPowerOf2_32(type->getIntegerBitWidth()) || !may_become_shift(*shift)) continue;
    IRBuilder<> builder(shift->getNextNode());
    Type* const word = builder.getInt32Ty();
    Value* const zero = builder.CreateCall(InlineAsm::get(FunctionType::get(word, word, false), "", "=r,0", false),
                                           builder.getInt32(0));
    Value* const hidden = builder.CreateXor(shift, builder.CreateZExtOrTrunc(zero, type));
    shift->replaceUsesWithIf(hidden, [&](const Use& use) { return use.getUser() != hidden; });
  }
}

}  // namespace weft::compiler
