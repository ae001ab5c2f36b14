#include "compiler/structure/points_to.hpp"

#include "compiler/passes/markers.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {

PointsTo::PointsTo(Function& function, ArrayRef<image::PointerSlot> slots, bool bindings)
    : module_(*function.getParent()), slots_(slots), bindings_(bindings) {
  number(&object_of(module_, ObjectKind::constants));  // First, so that its address is `address_of_constants`.
  contents_[0].set(0);
  any_buffer_ = objects_.size();
  stored_ = any_buffer_ + 1;
  objects_.append(2, nullptr);

  // A 64-bit integer from a buffer may be an address, but not if it is added to one.
  solve(function);
  certain_.emplace();
  for (const auto& [value, set] : sets_)
    if (!set.empty()) certain_->insert(value);
  solve(function);
}

SmallVector<Value*, 2> PointsTo::objects(Value* pointer) const {
  SmallVector<Value*, 2> found;
  const Set set = find(pointer);
  for (const unsigned index : set)
    if (objects_[index] != nullptr) found.push_back(objects_[index]);
  if (found.size() != set.count()) found.push_back(nullptr);
  return found;
}

std::uint64_t PointsTo::address_of(Value& object) const {
  return image::first_object_address + (std::uint64_t{numbers_.at(&object)} << image::virtual_range_bits);
}

unsigned PointsTo::number(Value* object) {
  const auto [entry, is_new] = numbers_.try_emplace(object, objects_.size());
  if (is_new) objects_.push_back(object);
  return entry->second;
}

unsigned PointsTo::buffer(ObjectKind holder, std::uint32_t offset) {
  return bindings_ ? number(&binding_for(module_, {holder, offset})) : any_buffer_;
}

PointsTo::Set PointsTo::of(Value* value) {
  Set set = sets_.lookup(value);
  if (isa<AllocaInst, GlobalVariable>(value)) set.set(number(value));
  return set;
}

PointsTo::Set PointsTo::find(Value* pointer) const {
  Set set;
  while (!sets_.count(pointer) && isa<GEPOperator>(pointer)) pointer = cast<GEPOperator>(pointer)->getPointerOperand();
  if (const auto object = numbers_.find(pointer); object != numbers_.end()) set.set(object->second);
  set |= sets_.lookup(pointer);
  // An address made from numbers alone can only be a buffer's.
  if (set.empty() && !isa<Constant>(pointer)) set.set(stored_);
  return set;
}

PointsTo::Set PointsTo::read(Value* address, std::optional<std::uint64_t> bytes, bool may_be_pointer) {
  std::int64_t offset = 0;
  const bool is_exact =
      isa<GlobalVariable>(GetPointerBaseWithConstantOffset(address, offset, module_.getDataLayout())) && bytes;
  const auto overlaps = [&](std::int64_t slot) {
    return !is_exact || (slot < offset + static_cast<std::int64_t>(*bytes) && offset < slot + 8);
  };
  Set pointees;
  for (const unsigned index : of(address)) {
    const ObjectKind kind = objects_[index] == nullptr ? ObjectKind::binding : kind_of(*objects_[index]);
    if (kind == ObjectKind::binding) {
      if (may_be_pointer) pointees.set(stored_);
    } else if (kind == ObjectKind::arguments) {
      for (const image::PointerSlot& slot : slots_)
        if (overlaps(slot.offset)) pointees.set(buffer(kind, slot.offset));
    } else if (kind == ObjectKind::context) {
      for (const std::uint32_t field :
           {offsetof(image::LaunchContext, failure), offsetof(image::LaunchContext, output)})
        if (overlaps(field)) pointees.set(buffer(kind, field));
    } else {
      pointees |= contents_.lookup(index);
    }
  }
  return pointees;
}

void PointsTo::write(Value* address, const Set& pointees) {
  for (const unsigned index : of(address)) changed_ |= contents_[index] |= pointees;
}

PointsTo::Set PointsTo::transfer(Instruction& instruction) {
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    const auto* const length = dyn_cast<ConstantInt>(copy->getLength());
    write(copy->getRawDest(),
          read(copy->getRawSource(), length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt,
               certain_.has_value()));
    return {};
  }
  if (const Use* address = compiler::address_of(instruction)) {
    if (!isa<LoadInst>(instruction))
      write(*address, of(instruction.getOperand(isa<StoreInst>(instruction) ? 0 : instruction.getNumOperands() - 1)));
    if (isa<StoreInst>(instruction)) return {};
    Type* const type = accessed_type(instruction);
    const std::uint64_t bytes = module_.getDataLayout().getTypeStoreSize(type);
    return read(*address, bytes, type->isPointerTy() || (certain_ && type->isIntegerTy() && bytes >= 8));
  }
  if (instruction.getType()->isVoidTy() || isa<CmpInst>(instruction)) return {};
  if (auto* step = dyn_cast<GetElementPtrInst>(&instruction);
      step != nullptr && !isa<ConstantPointerNull>(step->getPointerOperand()))
    return of(step->getPointerOperand());
  if (marker_of(instruction) == Marker::shuffle) return of(instruction.getOperand(0));

  const auto is_certain = [&](const Value* value) { return certain_ && certain_->contains(value); };
  const bool ignores_guesses = isa<BinaryOperator>(instruction) && any_of(instruction.operands(), is_certain);
  Set set;
  for (Value* operand : drop_begin(instruction.operands(), isa<SelectInst>(instruction) ? 1 : 0))
    if (!ignores_guesses || is_certain(operand)) set |= of(operand);
  return set;
}

void PointsTo::solve(Function& function) {
  const ReversePostOrderTraversal<Function*> blocks(&function);
  do {
    changed_ = false;
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : *block) {
        const Set set = isa<AllocaInst>(instruction) ? of(&instruction) : transfer(instruction);
        if (!set.empty()) changed_ |= sets_[&instruction] |= set;
      }
    }
  } while (changed_);
}

}  // namespace weft::compiler
