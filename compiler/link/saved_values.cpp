#include "compiler/link/saved_values.hpp"

#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace weft::compiler {
namespace {

bool is_cheap_to_repeat(const Instruction& instruction) {
  const auto* const step = dyn_cast<GetElementPtrInst>(&instruction);
  return isa<ZExtInst, SExtInst>(instruction) || (step != nullptr && step->hasAllConstantIndices());
}

/// The block in which a use reads its value, which for a phi is the predecessor.
BasicBlock* block_of(const Use& use) {
  auto* const user = cast<Instruction>(use.getUser());
  return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
}

void repeat_at_users(Instruction& instruction) {
  DenseMap<BasicBlock*, Instruction*> copies;
  for (Use& use : make_early_inc_range(instruction.uses())) {
    BasicBlock* const block = block_of(use);
    if (block == instruction.getParent()) continue;
    Instruction*& copy = copies[block];
    if (copy == nullptr) {
      copy = instruction.clone();
      copy->insertInto(block, block->getFirstInsertionPt());
    }
    use = copy;
  }
}

/// The type in which a value lies in its record.
Type* saved_type(const CallSite::Saved& saved) {
  LLVMContext& context = saved.value->getContext();
  if (saved.base != nullptr) return Type::getInt64Ty(context);
  Type* const type = saved.value->getType();
  // Shading languages reach anything narrower than a word by reading and writing the whole word.
  return type->isIntegerTy() && type->getIntegerBitWidth() < 32 ? Type::getInt32Ty(context) : type;
}

Align alignment_of(const CallSite::Saved& saved) {
  return std::clamp(saved.value->getDataLayout().getABITypeAlign(saved_type(saved)), Align(4), Align(8));
}

Value* field_of(IRBuilderBase& builder, Value* record, std::uint64_t offset) {
  return builder.CreateInBoundsPtrAdd(record, builder.getInt64(offset));
}

void save(IRBuilderBase& builder, const CallSite::Saved& saved, Value* record, Align alignment) {
  Type* const type = saved_type(saved);
  Value* value = saved.value;
  if (saved.base != nullptr)
    value = builder.CreateSub(builder.CreatePtrToInt(value, type), builder.CreatePtrToInt(saved.base, type));
  builder.CreateAlignedStore(builder.CreateZExt(value, type), field_of(builder, record, saved.offset),
                             commonAlignment(alignment, saved.offset));
}

Value* restore(IRBuilderBase& builder, const CallSite::Saved& saved, Value* record, Align alignment) {
  Value* const value = builder.CreateAlignedLoad(saved_type(saved), field_of(builder, record, saved.offset),
                                                 commonAlignment(alignment, saved.offset));
  return saved.base != nullptr ? builder.CreatePtrAdd(saved.base, value)
                               : builder.CreateTrunc(value, saved.value->getType());
}

}  // namespace

void shorten_lifetimes(ArrayRef<BasicBlock*> blocks, BasicBlock& prologue) {
  const auto is_invariant = [&](const Value* value) {
    return !isa<Instruction>(value) || cast<Instruction>(value)->getParent() == &prologue;
  };
  SmallVector<Instruction*> cheap;
  for (BasicBlock* block : blocks) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (!isa<PHINode>(instruction) && !instruction.mayReadFromMemory() &&
          isSafeToSpeculativelyExecute(&instruction) && all_of(instruction.operand_values(), is_invariant)) {
        instruction.dropUBImplyingAttrsAndMetadata();
        instruction.moveBefore(prologue, prologue.getTerminator()->getIterator());
      } else if (is_cheap_to_repeat(instruction)) {
        cheap.push_back(&instruction);
      }
    }
  }
  for (Instruction* instruction : reverse(cheap)) repeat_at_users(*instruction);
}

void find_saved_values(ArrayRef<BasicBlock*> blocks, MutableArrayRef<CallSite> sites, Function& machine,
                       const Origins& origins) {
  DenseMap<const BasicBlock*, CallSite*> resumed_at;
  for (CallSite& site : sites)
    if (!site.is_tail) resumed_at[site.continuation] = &site;
  if (resumed_at.empty()) return;
  for (BasicBlock* home : blocks) {
    for (Instruction& value : *home) {
      SetVector<BasicBlock*> live_in;
      for (const Use& use : value.uses())
        if (block_of(use) != home) live_in.insert(block_of(use));
      for (std::size_t next = 0; next < live_in.size(); ++next) {
        for (BasicBlock* predecessor : predecessors(live_in[next]))
          if (predecessor != home) live_in.insert(predecessor);
        CallSite* const site = resumed_at.lookup(live_in[next]);
        if (site == nullptr) continue;
        const Origin origin = value.getType()->isPointerTy() ? origin_of(&value, origins) : Origin{};
        const bool has_base = origin.kind == Origin::Kind::equal || origin.kind == Origin::Kind::within;
        site->saved.push_back({&value, has_base ? machine.getArg(origin.index) : nullptr});
      }
    }
  }
}

Align record_alignment(const CallSite& site) {
  Align alignment(label_bytes);
  for (const CallSite::Saved& saved : site.saved) alignment = std::max(alignment, alignment_of(saved));
  return alignment;
}

void lay_out_record(CallSite& site, Align alignment) {
  if (site.is_tail) return;
  std::uint64_t end = 0;
  for (const Align wanted : {Align(8), Align(4)}) {
    for (CallSite::Saved& saved : site.saved) {
      if (alignment_of(saved) != wanted) continue;
      saved.offset = alignTo(end, wanted);
      end = saved.offset + saved.value->getDataLayout().getTypeAllocSize(saved_type(saved));
    }
  }
  site.record_bytes = alignTo(end + label_bytes, alignment);
}

void save_and_restore(ArrayRef<CallSite> sites, unsigned first_label, Align alignment, CallStack& stack) {
  MapVector<Instruction*, SmallVector<Instruction*>> restored;
  for (const auto [index, site] : enumerate(sites)) {
    if (site.is_tail) continue;
    IRBuilder<> builder(site.call);
    Value* record = stack.push_record(builder, site.record_bytes);
    for (const CallSite::Saved& saved : site.saved) save(builder, saved, record, alignment);
    builder.CreateStore(builder.getInt32(first_label + index),
                        field_of(builder, record, site.record_bytes - label_bytes));

    builder.SetInsertPoint(site.continuation, site.continuation->getFirstInsertionPt());
    record = stack.pop_record(builder, site.record_bytes);
    for (const CallSite::Saved& saved : site.saved)
      restored[saved.value].push_back(cast<Instruction>(restore(builder, saved, record, alignment)));
  }
  for (const auto& [value, copies] : restored) {
    SSAUpdater updater;
    updater.Initialize(value->getType(), "");
    updater.AddAvailableValue(value->getParent(), value);
    for (Instruction* copy : copies) updater.AddAvailableValue(copy->getParent(), copy);
    for (Use* use : to_vector(make_pointer_range(value->uses()))) updater.RewriteUseAfterInsertions(*use);
  }
}

}  // namespace weft::compiler
