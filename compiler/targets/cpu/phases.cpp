#include "compiler/targets/cpu/phases.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/cpu/step.hpp"

namespace weft::compiler {
namespace {

using Blocks = SmallPtrSet<const BasicBlock*, 16>;

/// The most instructions that are repeated to rematerialise one value.
constexpr unsigned max_rematerialised = 16;

/// Returns the instruction at which a use reads its value. For a phi, that is the incoming block's terminator.
Instruction* place_of(const Use& use) {
  auto* const user = cast<Instruction>(use.getUser());
  const auto* const merge = dyn_cast<PHINode>(user);
  return merge != nullptr ? merge->getIncomingBlock(use)->getTerminator() : user;
}

/// The blocks at whose start the value is still needed.
Blocks live_in_blocks(const Instruction& value) {
  Blocks live;
  SmallVector<const BasicBlock*> pending;
  for (const Use& use : value.uses()) pending.push_back(place_of(use)->getParent());
  while (!pending.empty()) {
    const BasicBlock* const block = pending.pop_back_val();
    if (block != value.getParent() && live.insert(block).second) append_range(pending, predecessors(block));
  }
  return live;
}

/// Whether `value` is still needed once `other` has been defined.
bool outlives(const Instruction& value, const Blocks& live, const Instruction& other) {
  const BasicBlock* const block = other.getParent();
  if (value.getParent() == block && isa<PHINode>(value) && isa<PHINode>(other)) return true;
  if (value.getParent() == block ? !value.comesBefore(&other) : !live.contains(block)) return false;
  return any_of(successors(block), [&](const BasicBlock* next) { return live.contains(next); }) ||
         any_of(value.uses(), [&](const Use& use) {
           return place_of(use)->getParent() == block && other.comesBefore(place_of(use));
         });
}

/// Lists the instructions that compute the value from parameters alone, operands first.
bool collect_slice(Value* value, SmallSetVector<Instruction*, 8>& slice, unsigned depth = 0) {
  auto* const step = dyn_cast<Instruction>(value);
  if (step == nullptr || isa<AllocaInst>(step) || slice.contains(step)) return true;
  const bool is_cheap =
      step->hasMetadata(LLVMContext::MD_invariant_load) ||
      (isa<LoadInst>(step) &&
       getUnderlyingObject(step->getOperand(0)) == parameter(*step->getFunction(), StepParameter::arguments)) ||
      isa<CastInst, GetElementPtrInst, ICmpInst, FreezeInst, InsertElementInst, ShuffleVectorInst>(step) ||
      (isa<BinaryOperator>(step) && step->getType()->isIntOrIntVectorTy() && !step->isIntDivRem());
  if (!is_cheap || depth > max_rematerialised ||
      !all_of(step->operand_values(), [&](Value* operand) { return collect_slice(operand, slice, depth + 1); }))
    return false;
  slice.insert(step);
  // Vector arithmetic costs as much as the load that it would save.
  return slice.size() <= max_rematerialised && count_if(slice, [](const Instruction* part) {
                                                 return isa<BinaryOperator>(part) && part->getType()->isVectorTy();
                                               }) <= 2;
}

class Splitter {
 public:
  Splitter(Function& step, Argument& slots, std::uint64_t& used) : step_(step), slots_(slots), used_(used) {}

  /// Rematerialises or spills every value that is live at the start of one of the `resumptions`.
  void preserve(const Blocks& resumptions) {
    const auto crosses = [&](const Blocks& live) {
      return any_of(live, [&](const BasicBlock* block) { return resumptions.contains(block); });
    };
    for (Instruction* value : all<Instruction>(step_))
      if (SmallSetVector<Instruction*, 8> slice;
          !isa<AllocaInst>(value) && crosses(live_in_blocks(*value)) && collect_slice(value, slice))
        rematerialise(*value, slice.getArrayRef());
    // The originals of the rematerialised values may be dead now, and must not be spilled.
    for (const WeakVH& value : to_vector_of<WeakVH>(all<Instruction>(step_)))
      if (value != nullptr) RecursivelyDeleteTriviallyDeadInstructions(value);

    MapVector<Instruction*, Blocks> kept;
    for (Instruction* value : all<Instruction>(step_))
      if (Blocks live = live_in_blocks(*value); !isa<AllocaInst>(value) && crosses(live)) kept[value] = std::move(live);
    choose_slots(kept);
    for (Instruction* value : make_first_range(kept)) load_at_uses(*value);
    for (Instruction* value : make_first_range(kept)) store(*value);
    for (Instruction* value : make_first_range(kept))
      if (isa<PHINode>(value)) value->eraseFromParent();
  }

 private:
  static void rematerialise(Instruction& value, ArrayRef<Instruction*> slice) {
    SmallDenseMap<BasicBlock*, Instruction*> copies;
    for (Use& use : make_early_inc_range(value.uses())) {
      BasicBlock* const block = place_of(use)->getParent();
      if (block == value.getParent()) continue;
      Instruction*& last = copies[block];
      if (last == nullptr) {
        SmallDenseMap<Value*, Value*> copied;
        const BasicBlock::iterator start = block->getFirstInsertionPt();
        for (Instruction* part : slice) {
          copied[part] = last = part->clone();
          last->insertBefore(start);
          for (Use& operand : last->operands())
            if (Value* copy = copied.lookup(operand)) operand = copy;
        }
      }
      use = last;
    }
  }

  /// Assigns frame slots. A loop's variable and its next value share a slot where they can, which saves a copy in every
  /// iteration. Slots lie in the order in which they are written, which suits the hardware prefetcher.
  void choose_slots(const MapVector<Instruction*, Blocks>& kept) {
    for (const auto& [next, live] : kept) {
      if (offsets_.contains(next)) continue;
      for (User* user : next->users()) {
        auto* const merge = dyn_cast<PHINode>(user);
        const auto* const variable = kept.find(merge);
        if (variable == kept.end() || merge == next || offsets_.contains(merge) ||
            outlives(*merge, variable->second, *next) || outlives(*next, live, *merge))
          continue;
        const std::uint64_t shared = new_slot(merge->getType());
        offsets_[merge] = offsets_[next] = shared;
        break;
      }
    }
    for (const Instruction* value : make_first_range(kept))
      if (!offsets_.contains(value)) offsets_[value] = new_slot(value->getType());
  }

  Align alignment_of(Type* type) const { return std::min(step_.getDataLayout().getPrefTypeAlign(type), Align(64)); }

  std::uint64_t new_slot(Type* type) {
    const std::uint64_t offset = alignTo(used_, alignment_of(type));
    used_ = offset + step_.getDataLayout().getTypeAllocSize(type);
    return offset;
  }

  Value* slot_of(IRBuilderBase& builder, const Value& value) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &slots_, offsets_.at(&value));
  }

  bool shares_slot(const Value* first, const Value* second) const {
    return offsets_.contains(first) && offsets_.contains(second) && offsets_.at(first) == offsets_.at(second);
  }

  void load_at_uses(Instruction& value) {
    for (Use& use : make_early_inc_range(value.uses())) {
      if (isa<PHINode>(use.getUser()) && shares_slot(use.getUser(), &value)) {
        use = PoisonValue::get(value.getType());
      } else if (isa<PHINode>(value) || place_of(use)->getParent() != value.getParent()) {
        IRBuilder<> builder(place_of(use));
        use = builder.CreateAlignedLoad(value.getType(), slot_of(builder, value), alignment_of(value.getType()));
      }
    }
  }

  /// Spills the value after its definition. A phi is stored on each incoming edge, after all loads there.
  void store(Instruction& value) {
    const auto store_at = [&](Instruction* place, Value* stored) {
      IRBuilder<> builder(place);
      if (!isa<UndefValue>(stored))
        builder.CreateAlignedStore(stored, slot_of(builder, value), alignment_of(value.getType()));
    };
    if (auto* merge = dyn_cast<PHINode>(&value)) {
      for (const Use& incoming : merge->incoming_values()) store_at(place_of(incoming), incoming);
    } else {
      store_at(value.getNextNode(), &value);
    }
  }

  Function& step_;
  Argument& slots_;
  std::uint64_t& used_;
  DenseMap<const Value*, std::uint64_t> offsets_;
};

}  // namespace

void split_into_phases(Function& step, Frame& frame, Optimiser& optimiser) {
  SmallVector<CallInst*> waits = calls_of(step, Builtin::barrier);
  append_range(waits, calls_of(step, Builtin::yield));
  // In LCSSA form, a value that is live out of a loop is stored after the loop, and not in each iteration.
  optimiser.run(step, "lower-switch,loop-simplify,lcssa,break-crit-edges");
  for (BasicBlock& block : step)
    if (BasicBlock* from = block.getSinglePredecessor();
        from != nullptr && from->getSingleSuccessor() == nullptr && isa<PHINode>(block.front()))
      SplitBlockPredecessors(&block, {from}, "");
  const auto resumptions =
      map_to_vector(waits, [](CallInst* wait) { return wait->getParent()->splitBasicBlock(wait->getNextNode()); });
  Splitter(step, *parameter(step, StepParameter::slots), frame.bytes)
      .preserve({resumptions.begin(), resumptions.end()});

  BasicBlock* const first = &step.front();
  IRBuilder<> builder(BasicBlock::Create(step.getContext(), "", &step, first));
  BasicBlock* const idle = BasicBlock::Create(step.getContext(), "", &step);
  ReturnInst::Create(step.getContext(), idle);
  SwitchInst* const choice = builder.CreateSwitch(parameter(step, StepParameter::state), idle);
  choice->addCase(builder.getInt32(state_start), first);
  for (const auto [index, wait, resumption] : enumerate(waits, resumptions)) {
    ConstantInt* const number =
        builder.getInt32(state_failed + 2 * (index + 1) + (builtin_of(*wait) == Builtin::yield ? 1 : 0));
    choice->addCase(number, resumption);
    frame.states.push_back(number->getZExtValue());
    IRBuilder<>(wait).CreateStore(number, parameter(step, StepParameter::next_state));
    ReplaceInstWithInst(wait->getNextNode(), ReturnInst::Create(step.getContext()));
    wait->eraseFromParent();
  }
  gather_allocas(step);
}

}  // namespace weft::compiler
