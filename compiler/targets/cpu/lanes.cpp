#include "compiler/targets/cpu/lanes.hpp"

#include "compiler/targets/cpu/operations.hpp"

#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {

Lanes::Lanes(Function& function, const VectorOptions& options, const Divergence& divergence)
    : IRBuilder(BasicBlock::Create(function.getContext(), "", &function)),
      instructions(options.instructions),
      width(options.width),
      mask(Constant::getAllOnesValue(widened(getInt1Ty()))),
      function_(function),
      divergence_(divergence),
      diagnostics_(options.diagnostics) {}

Value* Lanes::vector(Value* scalar) {
  if (Value* built = forms.lookup(scalar).vector) return built;
  const LanePattern& pattern = pattern_of(scalar);
  return pattern.guarded ? widen(*this, *cast<Instruction>(scalar)) : spread(base(scalar), pattern);
}

Constant* Lanes::per_lane(Type* type, function_ref<std::int64_t(unsigned)> number) {
  return ConstantVector::get(map_to_vector(seq(width), [&](unsigned lane) {
    return ConstantInt::get(type, APInt(64, number(lane), true).sextOrTrunc(type->getIntegerBitWidth()));
  }));
}

Value* Lanes::spread(Value* base, const LanePattern& pattern) {
  if (pattern.offsets.empty()) return splat(base);
  const auto offset = [&](unsigned lane) { return pattern.offsets[lane]; };
  if (!base->getType()->isPointerTy()) return CreateAdd(splat(base), per_lane(base->getType(), offset));
  const bool fits = isInt<32>(pattern.min_offset()) && isInt<32>(pattern.max_offset());
  return CreateGEP(getInt8Ty(), base, per_lane(getIntNTy(fits ? 32 : 64), offset));
}

Value* Lanes::both(Value* first, Value* second) {
  if (first == getTrue() || first == second) return second;
  return second == getTrue() ? first : CreateLogicalAnd(first, second);
}

void Lanes::fall_back_unless(Value* likely) {
  BasicBlock* const rest = new_block();
  CreateCondBr(likely, rest, fallback, MDBuilder(getContext()).createLikelyBranchWeights());
  SetInsertPoint(rest);
}

Value* Lanes::choose(Value* likely, function_ref<Value*()> usual, function_ref<Value*()> otherwise) {
  if (!can_fall_back() || isa<Constant>(likely))
    return either(likely, usual, otherwise, MDBuilder(getContext()).createLikelyBranchWeights());
  fall_back_unless(likely);
  return usual();
}

Value* Lanes::either(Value* condition, function_ref<Value*()> yes, function_ref<Value*()> no, MDNode* weights) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? yes() : no();
  BasicBlock *const first = new_block(), *const second = new_block(), *const after = new_block();
  CreateCondBr(condition, first, second, weights);
  PHINode* merge = nullptr;
  for (const auto& [block, build] : {std::pair(first, yes), std::pair(second, no)}) {
    SetInsertPoint(block);
    if (Value* value = build()) {
      if (merge == nullptr) merge = PHINode::Create(value->getType(), 2, "", after);
      merge->addIncoming(value, GetInsertBlock());
    }
    CreateBr(after);
  }
  SetInsertPoint(after);
  return merge;
}

Value* Lanes::scratch(std::uint64_t bytes) {
  if (scratch_ == nullptr) {
    scratch_ = IRBuilder<>(&function_.front(), function_.front().begin()).CreateAlloca(ArrayType::get(getInt8Ty(), 0));
    scratch_->setAlignment(Align(instructions.register_bytes));
    scratch_->setMetadata(scratch_metadata, MDNode::get(getContext(), {}));
  }
  if (scratch_->getAllocatedType()->getArrayNumElements() < bytes)
    scratch_->setAllocatedType(ArrayType::get(getInt8Ty(), bytes));
  return scratch_;
}

Value* Lanes::for_each_active_lane(Type* result, ArrayRef<Value*> operands,
                                   function_ref<Value*(ArrayRef<Value*>)> build) {
  // The vectors are spilled once, before the loop. For a variable lane index, the back end would spill them in every
  // iteration.
  std::uint64_t used = 0;
  const auto in_memory = [&](Type* type) {
    return type->isIntegerTy() ? getIntNTy(std::max(8U, bit_ceil(type->getIntegerBitWidth()))) : type;
  };
  const auto array_of = [&](Type* type) {
    const std::uint64_t start = used;
    used = alignTo(start + function_.getDataLayout().getTypeAllocSize(in_memory(type)) * width, 64);
    return CreateConstGEP1_64(getInt8Ty(), scratch(used), start);
  };
  const Align aligned(instructions.register_bytes);
  const auto arrays = map_to_vector(operands, [&](Value* operand) -> Value* {
    if (!operand->getType()->isVectorTy()) return nullptr;
    Type* const type = operand->getType()->getScalarType();
    Value* const array = array_of(type);
    CreateAlignedStore(CreateZExt(operand, widened(in_memory(type))), array, aligned);
    return array;
  });
  Value* const results = result->isVoidTy() ? nullptr : array_of(result);

  Value* const active = bits(mask);
  BasicBlock *const before = GetInsertBlock(), *const loop = new_block(), *const after = new_block();
  CreateBr(loop);
  SetInsertPoint(loop);
  PHINode* const left = CreatePHI(getInt64Ty(), 2);
  Value* const lane = CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue());
  SmallVector<Value*> elements(operands);
  for (auto [element, array] : zip(elements, arrays)) {
    if (array == nullptr) continue;
    Type* const type = element->getType()->getScalarType();
    element = CreateTrunc(CreateLoad(in_memory(type), CreateGEP(in_memory(type), array, lane)), type);
  }
  Value* const value = build(elements);
  if (results != nullptr)
    CreateStore(CreateZExt(value, in_memory(result)), CreateGEP(in_memory(result), results, lane));
  Value* const rest = CreateAnd(left, CreateSub(left, getInt64(1)));
  left->addIncoming(active, before);
  left->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNull(rest), after, loop);

  SetInsertPoint(after);
  if (results == nullptr) return nullptr;
  return CreateTrunc(CreateAlignedLoad(widened(in_memory(result)), results, aligned), widened(result));
}

void Lanes::remark(const Instruction& instruction, const Twine& what) {
  diagnostics_.remark("on cpu, " + what, instruction.getDebugLoc());
}

}  // namespace weft::compiler
