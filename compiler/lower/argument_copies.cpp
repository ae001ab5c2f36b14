#include "compiler/lower/argument_copies.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

/// If `write` copies part of the argument block into `variable`, returns the offset in the block that matches the
/// variable's start.
std::optional<std::int64_t> offset_in_block(const Instruction& write, const AllocaInst& variable) {
  const Value *to = nullptr, *from = nullptr;
  if (const auto* copy = dyn_cast<MemTransferInst>(&write)) {
    to = copy->getRawDest();
    from = copy->getRawSource();
  } else if (const auto* store = dyn_cast<StoreInst>(&write);
             store != nullptr && isa<LoadInst>(store->getValueOperand())) {
    to = store->getPointerOperand();
    from = getLoadStorePointerOperand(store->getValueOperand());
  } else {
    return std::nullopt;
  }
  std::int64_t to_offset = 0, from_offset = 0;
  if (GetPointerBaseWithConstantOffset(to, to_offset, write.getDataLayout()) != &variable ||
      GetPointerBaseWithConstantOffset(from, from_offset, write.getDataLayout()) != write.getFunction()->getArg(0))
    return std::nullopt;
  return from_offset - to_offset;
}

bool forward_copy(AllocaInst& variable) {
  std::optional<std::int64_t> place;
  SetVector<Instruction*> addresses, writes, reads;
  addresses.insert(&variable);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    for (const Use& use : addresses[i]->uses()) {
      auto* const user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
        addresses.insert(user);
      } else if (isa<LoadInst, ICmpInst>(user) || builtin_of(*user) == Builtin::tensor_map ||
                 (isa<MemTransferInst>(user) && use.getOperandNo() == 1)) {
        reads.insert(user);
      } else if (user->isLifetimeStartOrEnd()) {
        writes.insert(user);
      } else {
        const std::optional<std::int64_t> here = offset_in_block(*user, variable);
        if (!here || *here != place.value_or(*here)) return false;
        place = here;
        writes.insert(user);
      }
    }
  }
  if (!place || *place < 0) return false;

  Argument* const block = variable.getFunction()->getArg(0);
  // The accesses may rely on an alignment that only the variable had.
  if (const Align max_alignment = commonAlignment(block->getParamAlign().valueOrOne(), *place);
      max_alignment < variable.getAlign()) {
    for (Instruction* read : reads) {
      if (auto* load = dyn_cast<LoadInst>(read)) load->setAlignment(std::min(load->getAlign(), max_alignment));
      if (auto* copy = dyn_cast<MemTransferInst>(read))
        copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), max_alignment));
    }
  }
  for (Instruction* write : writes) write->eraseFromParent();
  IRBuilder<> builder(&variable);
  replace(variable, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, *place));
  return true;
}

}  // namespace

void read_arguments_in_place(Function& entry) {
  // A copy of a copy shows only once the first is gone.
  for (bool changed = true; changed;) {
    changed = false;
    for (AllocaInst* variable : all<AllocaInst>(entry)) changed |= forward_copy(*variable);
  }
  for (CallInst* map : calls_of(entry, Builtin::tensor_map)) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(map->getArgOperand(0), objects, nullptr, 0);
    if (any_of(objects, IsaPred<AllocaInst, GlobalVariable>))
      refuse(*map,
             "a tensor_map must be read where the kernel's arguments have it; do not change it or the structure around "
             "it, and pass it on by reference");
  }
}

}  // namespace weft::compiler
