#include "compiler/lower/skipped_code.hpp"

#include <llvm/Analysis/ConstantFolding.h>

namespace weft::compiler {
namespace {

/// Whether a kernel can use the constant without a global variable or an address of the host.
bool is_free(const Constant& constant) {
  if (const auto* variable = dyn_cast<GlobalVariable>(&constant))
    return variable->isConstant() && variable->hasInitializer() && !variable->getName().starts_with("_ZT");
  return !isa<GlobalValue, BlockAddress>(constant) &&
         all_of(constant.operands(), [](const Use& operand) { return is_free(*cast<Constant>(operand)); });
}

}  // namespace

SkippedValue value_before_cut(Value& value) {
  const auto* const constant = dyn_cast<Constant>(&value);
  Value* const object = value.getType()->isPointerTy() ? getUnderlyingObject(&value) : nullptr;
  return {value.getType(), constant == nullptr || is_free(*constant) ? &value : nullptr, object,
          object == &value ? std::optional<std::int64_t>(0) : std::nullopt};
}

SkippedCode::~SkippedCode() {
  for (Instruction* copy : reverse(copies_))
    if (copy->getParent() == nullptr) copy->deleteValue();
}

Value* SkippedCode::keep(Instruction* copy) {
  copies_.push_back(copy);
  return copy;
}

SkippedValue SkippedCode::compute(Instruction& instruction, ArrayRef<SkippedValue> operands) {
  SkippedValue result{instruction.getType(), nullptr, instruction.getType()->isPointerTy() ? &instruction : nullptr, 0};
  if (isa<AllocaInst>(instruction)) {
    contents_.erase(&instruction);
    return result;
  }
  if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
    result = {instruction.getType(), nullptr, operands[0].object};
    if (APInt bytes(64, 0); operands[0].offset && step->accumulateConstantOffset(cut_.getDataLayout(), bytes))
      result.offset = *operands[0].offset + bytes.getSExtValue();
  }
  const auto is_known = [](const SkippedValue& operand) { return operand.at_cut != nullptr; };
  if (isa<PHINode>(instruction) || !all_of(operands, is_known)) return result;
  const auto* const test = dyn_cast<ICmpInst>(&instruction);
  if (test != nullptr && test->isEquality() && isa<ConstantPointerNull>(operands[1].at_cut)) {
    const bool is_null = isa<ConstantPointerNull>(operands[0].at_cut),
               asks_if_null = test->getPredicate() == CmpInst::ICMP_EQ;
    if (is_null || constant_string(operands[0].at_cut))
      return {test->getType(), ConstantInt::getBool(test->getType(), is_null == asks_if_null)};
  }
  Instruction* const copy = instruction.clone();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand.at_cut);
  result.at_cut = keep(copy);
  return result;
}

SkippedValue SkippedCode::load(const SkippedValue& address, Type* type, Align alignment) {
  auto& known = contents_[address.object];
  const bool is_exact = address.object != nullptr && address.offset;
  if (is_exact && known.contains(*address.offset) && known[*address.offset].type == type) return known[*address.offset];
  const bool is_steady = trusts_memory_ || isa_and_present<AllocaInst, GlobalVariable>(address.object);
  if (address.at_cut == nullptr || is_overwritten(address) || !is_steady) return {type};
  Value* const copy = keep(new LoadInst(type, address.at_cut, "", false, alignment));
  const SkippedValue result{type, copy, type->isPointerTy() ? copy : nullptr, 0};
  if (is_exact) known[*address.offset] = result;
  return result;
}

void SkippedCode::store(const SkippedValue& address, const SkippedValue& value) {
  if (!address.offset || !isa_and_present<AllocaInst>(address.object)) return overwrite(address);
  written_.insert(address.object);
  const auto end_of = [&](std::int64_t start, const SkippedValue& held) {
    return start + static_cast<std::int64_t>(cut_.getDataLayout().getTypeStoreSize(held.type));
  };
  auto& known = contents_[address.object];
  std::erase_if(known, [&](const auto& held) {
    return held.first < end_of(*address.offset, value) && *address.offset < end_of(held.first, held.second);
  });
  known[*address.offset] = value;
}

void SkippedCode::overwrite(const SkippedValue& address) {
  if (address.object != nullptr) written_.insert(address.object);
  contents_.erase(address.object);
  // The result of a call is a new object, such as an exception. Any other pointer may have aliases.
  if (isa_and_present<AllocaInst, GlobalValue, CallInst>(address.object)) return;
  distrust_memory();
  for (const Value* object : to_vector(contents_.keys()))
    if (!isa_and_present<AllocaInst>(object)) contents_.erase(object);
}

Value* SkippedCode::convert(Instruction::CastOps how, Value* number, Type* type) {
  if (number == nullptr || number->getType() == type) return number;
  if (auto* constant = dyn_cast<Constant>(number))
    return ConstantFoldCastOperand(how, constant, type, cut_.getDataLayout());
  return keep(CastInst::Create(how, number, type));
}

void SkippedCode::place(const Message& message) {
  SmallPtrSet<const Value*, 16> needed;
  for (const MessagePiece& piece : message) needed.insert(piece.value);
  for (Instruction* copy : reverse(copies_))
    if (needed.contains(copy)) needed.insert_range(copy->operand_values());
  for (Instruction* copy : copies_) {
    if (!needed.contains(copy)) continue;
    copy->insertBefore(cut_.getIterator());
    copy->setDebugLoc(cut_.getDebugLoc());
  }
}

}  // namespace weft::compiler
