#include "compiler/targets/cpu/step.hpp"

#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/targets/cpu/accesses.hpp"
#include "compiler/targets/machine.hpp"
#include "image/cpu_program.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
namespace {

using image::CpuGroup;
using Axes = std::array<Value*, 3>;

Axes load_axes(IRBuilderBase& builder, Value* group, std::size_t offset, std::uint32_t least, std::uint32_t limit) {
  Axes values{};
  for (auto [axis, value] : enumerate(values)) {
    value = load_field(builder, group, offset + axis * sizeof(std::uint32_t));
    cast<LoadInst>(value)->setMetadata(LLVMContext::MD_range,
                                       MDBuilder(builder.getContext()).createRange(APInt(32, least), APInt(32, limit)));
  }
  return values;
}

Axes group_size(IRBuilderBase& builder, Value* group, const ThreadLayout& layout) {
  const auto& [x, y, z] = layout.fixed_size;
  if (x != 0) return {builder.getInt32(x), builder.getInt32(y), builder.getInt32(z)};
  return load_axes(builder, group, offsetof(CpuGroup, size), 1, image::cpu_max_group_threads + 1);
}

/// What the loops over a group count up to.
Axes loop_extents(IRBuilderBase& builder, const Axes& size, const ThreadLayout& layout) {
  if (!layout.by_rank) return size;
  return {builder.CreateMul(builder.CreateMul(size[0], size[1]), size[2]), builder.getInt32(1), builder.getInt32(1)};
}

/// A kernel that computes its rank from its place would hide that the result is consecutive.
void recognise_rank(Function& step, const Axes& place, const Axes& size, Value* rank) {
  DominatorTree dominators(step);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl functions(step.getParent()->getTargetTriple());
  TargetLibraryInfo library(functions);
  AssumptionCache assumptions(step);
  ScalarEvolution evolution(step, library, assumptions, dominators, loops);
  const SCEV* wanted = evolution.getSCEV(place[2]);
  for (const unsigned axis : {1, 0})
    wanted = evolution.getAddExpr(evolution.getMulExpr(wanted, evolution.getSCEV(size[axis])),
                                  evolution.getSCEV(place[axis]));
  SmallVector<BinaryOperator*> sums = all<BinaryOperator>(step);
  erase_if(sums,
           [&](BinaryOperator* sum) { return sum->getType() != rank->getType() || evolution.getSCEV(sum) != wanted; });
  for (BinaryOperator* sum : sums) sum->replaceAllUsesWith(rank);
}

/// What a thread knows of where it is. All is computed at the start.
struct Position {
  Position(IRBuilderBase& builder, Function& step, const ThreadLayout& layout)
      : group(parameter(step, StepParameter::group)),
        size(group_size(builder, group, layout)),
        group_id(load_axes(builder, group, offsetof(CpuGroup, id), 0, INT32_MAX)),
        group_count(load_axes(builder, group, offsetof(CpuGroup, count), 1, 1U << 31)) {
    // The masks tell the optimiser what the loops around the step ensure.
    const auto bounded = [&](StepParameter which, unsigned step_size) {
      return builder.CreateAnd(parameter(step, which), image::cpu_max_group_threads - step_size);
    };
    lane = builder.getInt32(0);
    if (layout.width > 1) lane = builder.CreateAnd(emit(builder, Marker::subgroup_lane), layout.width - 1);
    first = builder.CreateOr(bounded(StepParameter::x, layout.width), lane, "", true);
    place = {first, bounded(StepParameter::y, 1), bounded(StepParameter::z, 1)};
    if (layout.by_rank) {
      Value* const row = builder.CreateUDiv(first, size[0]);
      place = {builder.CreateURem(first, size[0]), builder.CreateURem(row, size[1]), builder.CreateUDiv(row, size[1])};
      if (layout.fixed_size[2] == 1) place[1] = row;
      if (layout.fixed_size[1] * layout.fixed_size[2] == 1) place[0] = first;
    }
    for (const unsigned axis : {0, 1, 2}) {
      if (layout.fixed_size[axis] == 1) place[axis] = builder.getInt32(0);
      // Until the rank has been looked for, which must not see through to the divisions.
      if (layout.by_rank && isa<Instruction>(place[axis])) place[axis] = builder.CreateFreeze(place[axis]);
    }
  }

  Value* group;
  Axes size, group_id, group_count, place{};
  Value *lane = nullptr, *first = nullptr;
};

void lower_position_markers(Function& step, const Position& position) {
  for (CallInst* call : all<CallInst>(step)) {
    IRBuilder<> builder(call);
    const auto along = [&](const Axes& values) {
      replace(*call, select_axis(builder, *call, [&](unsigned axis) { return values[axis]; }));
    };
    switch (marker_of(*call).value_or(Marker::leave)) {
      case Marker::local_id: along(position.place); break;
      case Marker::group_id: along(position.group_id); break;
      case Marker::group_size: along(position.size); break;
      case Marker::group_count: along(position.group_count); break;
      case Marker::subgroup_size: replace(*call, builder.getInt32(image::cpu_subgroup_size)); break;
      case Marker::subgroup_lane:
        if (!is_contained(call->users(), position.lane)) replace(*call, position.lane);
        break;
      case Marker::dynamic_shared_bytes:
        replace(*call, load_field(builder, position.group, offsetof(CpuGroup, context.dynamic_shared_bytes)));
        break;
      case Marker::context:
        replace(*call,
                builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), position.group, offsetof(CpuGroup, context)));
        break;
      default: break;
    }
  }
}

/// Builds loops whose variables live in memory until the optimiser runs.
class GroupLoop {
 public:
  GroupLoop(IRBuilderBase& builder, Function& step, const ThreadLayout& layout, std::uint64_t frame_bytes)
      : b_(builder),
        entry_(*builder.GetInsertBlock()->getParent()),
        step_(step),
        layout_(layout),
        frame_bytes_(frame_bytes) {}

  CallInst* build(bool resumes, bool yields) {
    Value* const group = entry_.getArg(1);
    shared_ = load_field(b_, group, offsetof(CpuGroup, shared), b_.getPtrTy());
    Value* const frames = load_field(b_, group, offsetof(CpuGroup, frames), b_.getPtrTy());
    extents_ = loop_extents(b_, group_size(b_, group, layout_), layout_);
    end_ = new_block();
    ReturnInst::Create(b_.getContext(), end_);
    next_state_ = variable(b_.getInt32(0));
    if (resumes) {
      in_passes(frames, yields);
    } else {
      for_each_vector([&](const Axes& place) { call(place, frames, b_.getInt32(state_start)); });
    }
    b_.CreateBr(end_);
    return call_;
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(b_.getContext(), "", &entry_); }
  Value* load(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }

  AllocaInst* variable(Value* initial) {
    AllocaInst* const made = IRBuilder<>(&entry_.front(), entry_.front().begin()).CreateAlloca(initial->getType());
    b_.CreateStore(initial, made);
    return made;
  }

  /// `body` gives whether to go round again.
  void repeat(function_ref<Value*()> body) {
    BasicBlock *const start = new_block(), *const after = new_block();
    b_.CreateBr(start);
    b_.SetInsertPoint(start);
    Value* const again = body();
    b_.CreateCondBr(again, start, after);
    b_.SetInsertPoint(after);
  }

  void for_each_vector(function_ref<void(const Axes&)> body, Axes place = {}, int axis = 2) {
    if (axis < 0) return body(place);
    AllocaInst* const index = variable(b_.getInt32(0));
    repeat([&] {
      place[axis] = load(index);
      for_each_vector(body, place, axis - 1);
      Value* const next = b_.CreateAdd(place[axis], b_.getInt32(axis == 0 ? layout_.width : 1), "", true, true);
      b_.CreateStore(next, index);
      return b_.CreateICmpULT(next, extents_[axis]);
    });
  }

  /// Gives the state that the step ends in, unless that is a failure, which ends the group.
  Value* call(const Axes& place, Value* frame, Value* state) {
    b_.CreateStore(b_.getInt32(state_finished), next_state_);
    call_ = b_.CreateCall(&step_, {entry_.getArg(0), entry_.getArg(1), shared_, frame, frame, place[0], place[1],
                                   place[2], state, next_state_});
    Value* const next = load(next_state_);
    BasicBlock* const rest = new_block();
    b_.CreateCondBr(b_.CreateICmpEQ(next, b_.getInt32(state_failed)), end_, rest);
    b_.SetInsertPoint(rest);
    return next;
  }

  /// After a pass in which some vector has yielded, those at a barrier go on waiting.
  void in_passes(Value* frames, bool yields) {
    AllocaInst *const started = variable(b_.getFalse()), *const holds_barrier = variable(b_.getFalse());
    repeat([&] {
      // The bits in which some state differs from `state_finished`.
      AllocaInst *const frame = variable(frames), *const unfinished = variable(b_.getInt32(0));
      for_each_vector([&](const Axes& place) {
        Value* const own = load(frame);
        Value* const stored = b_.CreateLoad(b_.getInt32Ty(), own);
        Value* const state = b_.CreateSelect(load(started), stored, b_.getInt32(state_start));
        Value* waits = b_.getFalse();
        if (yields) waits = b_.CreateAnd(b_.CreateIsNull(b_.CreateAnd(state, 1)), load(holds_barrier));
        Value* const next = call(place, own, b_.CreateSelect(waits, b_.getInt32(state_finished), state));
        Value* const kept = b_.CreateSelect(waits, state, next);
        b_.CreateStore(kept, own);
        b_.CreateStore(b_.CreateOr(b_.CreateXor(kept, state_finished), load(unfinished)), unfinished);
        b_.CreateStore(b_.CreateConstGEP1_64(b_.getInt8Ty(), own, frame_bytes_), frame);
      });
      b_.CreateStore(b_.getTrue(), started);
      b_.CreateStore(b_.CreateTrunc(load(unfinished), b_.getInt1Ty()), holds_barrier);
      return b_.CreateIsNotNull(load(unfinished));
    });
  }

  IRBuilderBase& b_;
  Function &entry_, &step_;
  const ThreadLayout& layout_;
  std::uint64_t frame_bytes_;
  Axes extents_{};
  Value* shared_ = nullptr;
  BasicBlock* end_ = nullptr;
  AllocaInst* next_state_ = nullptr;
  CallInst* call_ = nullptr;
};

}  // namespace

Function& make_step(Module& module, const ThreadLayout& layout, Optimiser& optimiser) {
  LLVMContext& context = module.getContext();
  Type *const pointer = PointerType::getUnqual(context), *const i32 = Type::getInt32Ty(context);
  auto* const type = FunctionType::get(
      Type::getVoidTy(context), {pointer, pointer, pointer, pointer, pointer, i32, i32, i32, i32, pointer}, false);
  const AttributeSet arguments = entry_of(module).getAttributes().getParamAttrs(0);
  std::optional<Position> position;
  Function& step = wrap_entry(module, type, [&](IRBuilderBase& builder, Function& body) {
    Function& wrapper = *builder.GetInsertBlock()->getParent();
    position.emplace(builder, wrapper, layout);
    Value* const extent = loop_extents(builder, position->size, layout)[0];
    const auto* const known = dyn_cast<ConstantInt>(extent);
    const bool is_whole = layout.width == 1 || (known != nullptr && known->getZExtValue() % layout.width == 0);
    Value* const exists = is_whole ? builder.getTrue() : builder.CreateICmpULT(position->first, extent);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(exists, builder.CreateRetVoid()->getIterator(), false));
    return builder.CreateCall(&body, {wrapper.getArg(0)});
  });
  step.addParamAttrs(0, AttrBuilder(context, arguments));
  for (const StepParameter which : {StepParameter::group, StepParameter::slots, StepParameter::next_state})
    parameter(step, which)->addAttr(Attribute::NoAlias);
  parameter(step, StepParameter::group)->addAttr(Attribute::getWithDereferenceableBytes(context, sizeof(CpuGroup)));
  parameter(step, StepParameter::shared)->addAttr(Attribute::get(context, shared_attribute));

  lower_position_markers(step, *position);
  if (layout.by_rank) {
    recognise_rank(step, position->place, position->size, position->first);
    for (Value* place : position->place)
      if (auto* frozen = dyn_cast<FreezeInst>(place)) replace(*frozen, frozen->getOperand(0));
  }
  optimiser.run(step, "lower-switch");
  return step;
}

void loop_over_group(Module& module, const ThreadLayout& layout, bool resumes, bool yields, std::uint64_t frame_bytes) {
  Type* const pointer = PointerType::getUnqual(module.getContext());
  const AttributeList attributes = entry_of(module).getAttributes();
  Function& entry =
      wrap_entry(module, FunctionType::get(Type::getVoidTy(module.getContext()), {pointer, pointer}, false),
                 [&](IRBuilderBase& builder, Function& step) {
                   parameter(step, StepParameter::group)->removeAttr(Attribute::NoAlias);
                   return GroupLoop(builder, step, layout, frame_bytes).build(resumes, yields);
                 });
  for (const unsigned index : {0, 1})
    entry.addParamAttrs(index, AttrBuilder(module.getContext(), attributes.getParamAttrs(index)));
}

}  // namespace weft::compiler
