#include "compiler/passes/stored_pointers.hpp"

#include "compiler/passes/markers.hpp"

namespace weft::compiler {

SmallVector<const Value*> objects_of(const Value* address) {
  SmallVector<const Value*> found, objects;
  getUnderlyingObjects(address, found, nullptr, 0);
  SmallPtrSet<const Value*, 8> seen;
  while (!found.empty()) {
    const Value* const next = found.pop_back_val();
    if (!seen.insert(next).second) continue;
    if (marker_of(*next) == Marker::in_space) {
      getUnderlyingObjects(cast<CallInst>(next)->getArgOperand(0), found, nullptr, 0);
    } else {
      objects.push_back(next);
    }
  }
  return objects;
}

bool may_be_buffer(const Value* object) {
  return !isa<Argument, AllocaInst, Constant>(object) && marker_of(*object) != Marker::context;
}

BufferTaint::BufferTaint(Function& entry) {
  for (std::size_t before = SIZE_MAX; before != found_.size() + objects_.size();) {
    before = found_.size() + objects_.size();
    for (Instruction& instruction : instructions(entry)) visit(instruction);
  }
}

bool BufferTaint::reads_taint(const Value* address) const {
  return any_of(objects_of(address),
                [&](const Value* object) { return may_be_buffer(object) || objects_.contains(object); });
}

void BufferTaint::visit(Instruction& instruction) {
  if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    if (reads_taint(copy->getRawSource())) objects_.insert_range(objects_of(copy->getRawDest()));
  } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
    if (has(store->getValueOperand())) objects_.insert_range(objects_of(store->getPointerOperand()));
  } else if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    if (reads_taint(instruction.getOperand(0))) found_.insert(&instruction);
  } else if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
    const Value* const base = step->getPointerOperand();
    if (has(base) ||
        (isa<ConstantPointerNull>(base) && any_of(step->indices(), [&](const Value* index) { return has(index); })))
      found_.insert(&instruction);
  } else if (!isa<CmpInst>(instruction) &&
             any_of(instruction.operands(), [&](const Value* operand) { return has(operand); })) {
    found_.insert(&instruction);
  }
}

bool may_follow_stored_pointers(Function& entry) {
  const BufferTaint taint(entry);
  return any_of(instructions(entry), [&](const Instruction& instruction) {
    if (marker_of(instruction) == Marker::tensor_map)
      return any_of(objects_of(instruction.getOperand(0)), may_be_buffer);
    if (!instruction.mayReadOrWriteMemory()) return false;
    // A stored value is only moved.
    return any_of(drop_begin(instruction.operands(), isa<StoreInst>(instruction) ? 1 : 0),
                  [&](const Value* operand) { return operand->getType()->isPointerTy() && taint.has(operand); });
  });
}

}  // namespace weft::compiler
