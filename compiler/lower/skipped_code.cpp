#include "compiler/lower/skipped_code.hpp"

#include "compiler/ir/builtins.hpp"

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
  return {value.getType(), constant == nullptr || is_free(*constant) ? &value : nullptr, object, object == &value};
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
  SkippedValue result{instruction.getType(), nullptr, instruction.getType()->isPointerTy() ? &instruction : nullptr,
                      true};
  if (isa<AllocaInst>(instruction)) {
    variables_.erase(&instruction);
    return result;
  }
  if (isa<GetElementPtrInst>(instruction)) result = {instruction.getType(), nullptr, operands[0].object};
  const auto is_known = [](const SkippedValue& operand) { return operand.at_cut != nullptr; };
  if (isa<PHINode>(instruction) || !all_of(operands, is_known)) return result;
  Instruction* const copy = instruction.clone();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand.at_cut);
  result.at_cut = keep(copy);
  return result;
}

SkippedValue SkippedCode::load(const SkippedValue& address, Type* type, Align alignment) {
  if (const SkippedValue known = variables_.lookup(address.object); address.is_start && known.type == type)
    return known;
  const bool is_steady = trusts_memory_ || isa_and_present<AllocaInst, GlobalVariable>(address.object);
  if (address.at_cut == nullptr || is_overwritten(address) || !is_steady) return {type};
  Value* const copy = keep(new LoadInst(type, address.at_cut, "", false, alignment));
  const SkippedValue result{type, copy, type->isPointerTy() ? copy : nullptr, true};
  if (address.is_start) variables_[address.object] = result;
  return result;
}

void SkippedCode::store(const SkippedValue& address, const SkippedValue& value) {
  overwrite(address);
  if (address.is_start && isa_and_present<AllocaInst>(address.object)) variables_[address.object] = value;
}

void SkippedCode::overwrite(const SkippedValue& address) {
  if (address.object != nullptr) written_.insert(address.object);
  variables_.erase(address.object);
  // The result of a call is a new object, such as an exception. Any other pointer may have aliases.
  if (isa_and_present<AllocaInst, GlobalValue, CallInst>(address.object)) return;
  distrust_memory();
  for (const Value* object : to_vector(variables_.keys()))
    if (!isa<AllocaInst>(object)) variables_.erase(object);
}

Value* SkippedCode::convert(Instruction::CastOps how, Value* number, Type* type) {
  return number == nullptr || number->getType() == type ? number : keep(CastInst::Create(how, number, type));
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
