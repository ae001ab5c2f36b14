#include "compiler/targets/cpu/step.hpp"

#include "compiler/emit/machine.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/evolution.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/cpu/accesses.hpp"
#include "contract/dispatch.hpp"
#include "contract/programs/cpu.hpp"

#include <llvm/IR/MDBuilder.h>

namespace weft::compiler {
namespace {

using image::CpuGroup;

Axes load_axes(IRBuilderBase& builder, Value* group, std::size_t offset, std::uint32_t min, std::uint32_t limit) {
  Axes values{};
  for (auto [axis, value] : enumerate(values)) {
    value = load_field(builder, group, offset + axis * sizeof(std::uint32_t));
    cast<LoadInst>(value)->setMetadata(LLVMContext::MD_range,
                                       MDBuilder(builder.getContext()).createRange(APInt(32, min), APInt(32, limit)));
  }
  return values;
}

Axes group_size(IRBuilderBase& builder, Value* group, const ThreadLayout& layout) {
  const auto& [x, y, z] = layout.fixed_size;
  if (x != 0) return {builder.getInt32(x), builder.getInt32(y), builder.getInt32(z)};
  return load_axes(builder, group, offsetof(CpuGroup, size), 1, image::max_group_threads + 1);
}

Axes extents_of(IRBuilderBase& builder, const Axes& size, const ThreadLayout& layout) {
  if (!layout.by_rank) return size;
  return {builder.CreateMul(builder.CreateMul(size[0], size[1]), size[2]), builder.getInt32(1), builder.getInt32(1)};
}

/// Replaces the kernel's own computations of a thread's linear index with `rank`, which is known to be consecutive
/// across lanes.
void recognise_rank(Function& step, const Axes& place, const Axes& size, Value* rank) {
  const DominatorTree dominators(step);
  LoopInfo loops(dominators);
  Evolution evolution(step, loops);
  const SCEV* wanted = evolution->getSCEV(place[2]);
  for (const unsigned axis : {1, 0})
    wanted = evolution->getAddExpr(evolution->getMulExpr(wanted, evolution->getSCEV(size[axis])),
                                   evolution->getSCEV(place[axis]));
  SmallVector<BinaryOperator*> sums = all<BinaryOperator>(step);
  erase_if(sums,
           [&](BinaryOperator* sum) { return sum->getType() != rank->getType() || evolution->getSCEV(sum) != wanted; });
  for (BinaryOperator* sum : sums) sum->replaceAllUsesWith(rank);
}

/// A thread's indices and the launch's sizes, all computed at the start of the step function.
struct Position {
  Position(IRBuilderBase& builder, Function& step, const ThreadLayout& layout)
      : group(parameter(step, StepParameter::group)),
        size(group_size(builder, group, layout)),
        group_id(load_axes(builder, group, offsetof(CpuGroup, id), 0, INT32_MAX)),
        group_count(load_axes(builder, group, offsetof(CpuGroup, count), 1, 1U << 31)) {
    // The masks tell the optimiser what the loops around the step ensure.
    const auto bounded = [&](StepParameter which, unsigned step_size) {
      return builder.CreateAnd(parameter(step, which), image::max_group_threads - step_size);
    };
    lane = builder.getInt32(0);
    if (layout.width > 1) lane = builder.CreateAnd(emit(builder, Builtin::subgroup_lane), layout.width - 1);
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
      // The freeze hides the divisions from `recognise_rank`, and is removed afterwards.
      if (layout.by_rank && isa<Instruction>(place[axis])) place[axis] = builder.CreateFreeze(place[axis]);
    }
  }

  Value* group;
  Axes size, group_id, group_count, place{};
  Value *lane = nullptr, *first = nullptr;
};

void lower_position_builtins(Function& step, const Position& position) {
  for (CallInst* call : all<CallInst>(step)) {
    IRBuilder<> builder(call);
    const auto along = [&](const Axes& values) {
      replace(*call, select_axis(builder, *call, [&](unsigned axis) { return values[axis]; }));
    };
    switch (builtin_of(*call).value_or(Builtin::thread_exit)) {
      case Builtin::local_id: along(position.place); break;
      case Builtin::group_id: along(position.group_id); break;
      case Builtin::group_size: along(position.size); break;
      case Builtin::group_count: along(position.group_count); break;
      case Builtin::subgroup_size: replace(*call, builder.getInt32(image::cpu_subgroup_size)); break;
      case Builtin::subgroup_lane:
        if (!is_contained(call->users(), position.lane)) replace(*call, position.lane);
        break;
      case Builtin::dynamic_shared_bytes:
        replace(*call, load_field(builder, position.group, offsetof(CpuGroup, context.dynamic_shared_bytes)));
        break;
      case Builtin::context:
        replace(*call,
                builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), position.group, offsetof(CpuGroup, context)));
        break;
      default: break;
    }
  }
}

}  // namespace

void make_step(Module& module, const ThreadLayout& layout, Optimiser& optimiser) {
  LLVMContext& context = module.getContext();
  Type *const pointer = PointerType::getUnqual(context), *const i32 = Type::getInt32Ty(context);
  auto* const type = FunctionType::get(
      Type::getVoidTy(context), {pointer, pointer, pointer, pointer, pointer, i32, i32, i32, i32, pointer}, false);
  const AttributeSet arguments = entry_of(module).getAttributes().getParamAttrs(0);
  std::optional<Position> position;
  Function& step = wrap_entry(module, type, [&](IRBuilderBase& builder, Function& body) {
    Function& wrapper = *builder.GetInsertBlock()->getParent();
    position.emplace(builder, wrapper, layout);
    Value* const extent = extents_of(builder, position->size, layout)[0];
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

  lower_position_builtins(step, *position);
  if (layout.by_rank) {
    recognise_rank(step, position->place, position->size, position->first);
    for (Value* place : position->place)
      if (auto* frozen = dyn_cast<FreezeInst>(place)) replace(*frozen, frozen->getOperand(0));
  }
  optimiser.run(step, "lower-switch");
}

bool loads_group_field(const Value& value, std::size_t offset) {
  const auto* const load = dyn_cast<LoadInst>(&value);
  if (load == nullptr) return false;
  std::int64_t found = 0;
  const auto* const start =
      dyn_cast<Argument>(GetPointerBaseWithConstantOffset(load->getPointerOperand(), found, load->getDataLayout()));
  return start != nullptr && start->getArgNo() == static_cast<unsigned>(StepParameter::group) &&
         std::cmp_equal(found, offset);
}

Axes loop_extents(IRBuilderBase& builder, Value* group, const ThreadLayout& layout) {
  return extents_of(builder, group_size(builder, group, layout), layout);
}

}  // namespace weft::compiler
