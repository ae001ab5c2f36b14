#include "compiler/passes/copies.hpp"

namespace weft::compiler {
namespace {

constexpr std::uint64_t widest_access = 16;
constexpr std::uint64_t most_pieces = 16;

Type* piece_type(IRBuilderBase& builder, std::uint64_t bytes) {
  if (bytes <= 4) return builder.getIntNTy(bytes * 8);
  return FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
}

/// Where the variable would lie in the block, if this write fills part of it from there.
std::optional<std::int64_t> place_in_block(const Instruction& write, const AllocaInst& variable) {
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
      } else if (isa<LoadInst, ICmpInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1)) {
        reads.insert(user);
      } else if (user->isLifetimeStartOrEnd()) {
        writes.insert(user);
      } else {
        const std::optional<std::int64_t> here = place_in_block(*user, variable);
        if (!here || *here != place.value_or(*here)) return false;
        place = here;
        writes.insert(user);
      }
    }
  }
  if (!place || *place < 0) return false;

  Argument* const block = variable.getFunction()->getArg(0);
  // The accesses may rely on an alignment that only the variable had.
  if (const Align most = commonAlignment(block->getParamAlign().valueOrOne(), *place); most < variable.getAlign()) {
    for (Instruction* read : reads) {
      if (auto* load = dyn_cast<LoadInst>(read)) load->setAlignment(std::min(load->getAlign(), most));
      if (auto* copy = dyn_cast<MemTransferInst>(read))
        copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), most));
    }
  }
  for (Instruction* write : writes) write->eraseFromParent();
  IRBuilder<> builder(&variable);
  replace(variable, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, *place));
  return true;
}

}  // namespace

void expand_small_copies(Function& function) {
  for (MemTransferInst* copy : all<MemTransferInst>(function)) {
    const auto* const length = dyn_cast<ConstantInt>(copy->getLength());
    // A thread's own variables may yet become registers, which the optimiser sees best in a memcpy.
    if (length == nullptr || copy->isVolatile() || isa<AllocaInst>(getUnderlyingObject(copy->getRawDest())) ||
        isa<AllocaInst>(getUnderlyingObject(copy->getRawSource())))
      continue;
    const Align alignment = std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne());
    const std::uint64_t bytes = length->getZExtValue(), width = std::min(alignment.value(), widest_access);
    if (bytes > width * most_pieces) continue;

    IRBuilder<> builder(copy);
    const auto at = [&](Value* start, std::uint64_t offset) {
      return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), start, offset);
    };
    // All loads come first, since the ranges may overlap.
    SmallVector<std::pair<std::uint64_t, LoadInst*>> pieces;
    for (std::uint64_t offset = 0; offset < bytes;) {
      const std::uint64_t size = std::min(width, bit_floor(bytes - offset));
      pieces.emplace_back(
          offset, builder.CreateAlignedLoad(piece_type(builder, size), at(copy->getRawSource(), offset), Align(size)));
      offset += size;
    }
    const unsigned scopes[] = {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias};
    for (const auto& [offset, load] : pieces) {
      load->copyMetadata(*copy, scopes);
      builder.CreateAlignedStore(load, at(copy->getRawDest(), offset), load->getAlign())->copyMetadata(*copy, scopes);
    }
    copy->eraseFromParent();
  }
}

void expand_long_copies(Function& function) {
  for (MemIntrinsic* operation : all<MemIntrinsic>(function)) {
    auto* const copy = dyn_cast<MemCpyInst>(operation);
    auto* const set = dyn_cast<MemSetInst>(operation);
    Align alignment = std::min(operation->getDestAlign().valueOrOne(), Align(widest_access));
    if (copy != nullptr) alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
    const auto* const known = dyn_cast<ConstantInt>(operation->getLength());
    if ((copy == nullptr && set == nullptr) || alignment == 1 || (known != nullptr && known->getZExtValue() < 128))
      continue;

    IRBuilder<> builder(operation);
    Type* const type = piece_type(builder, alignment.value());
    Value* const to = operation->getRawDest();
    Value* const from = copy != nullptr ? copy->getRawSource() : nullptr;
    Value* const pieces = builder.CreateLShr(operation->getLength(), Log2(alignment));
    // The operation itself goes on to do the last bytes.
    operation->setLength(builder.CreateAnd(operation->getLength(), alignment.value() - 1));
    operation->setDest(builder.CreateGEP(type, to, pieces));
    if (copy != nullptr) copy->setSource(builder.CreateGEP(type, from, pieces));
    for (const unsigned pointer : {0, 1}) operation->removeParamAttr(pointer, Attribute::Dereferenceable);

    Instruction* const any =
        SplitBlockAndInsertIfThen(builder.CreateIsNotNull(pieces), operation->getIterator(), false);
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(pieces, any->getIterator());
    builder.SetInsertPoint(body);
    Value* const piece =
        copy != nullptr ? builder.CreateAlignedLoad(type, builder.CreateGEP(type, from, index), alignment)
                        : builder.CreateBitCast(builder.CreateVectorSplat(alignment.value(), set->getValue()), type);
    builder.CreateAlignedStore(piece, builder.CreateGEP(type, to, index), alignment);
  }
}

void read_arguments_in_place(Function& entry) {
  // A copy of a copy shows only once the first is gone.
  for (bool changed = true; changed;) {
    changed = false;
    for (AllocaInst* variable : all<AllocaInst>(entry)) changed |= forward_copy(*variable);
  }
}

}  // namespace weft::compiler
