#include "compiler/lower/indirect_grid.hpp"

#include "compiler/convergence/scope.hpp"
#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

using Axes = std::array<Value*, 3>;

Axes load_counts(IRBuilderBase& builder, Value* arguments) {
  Value* const counts = load_field(builder, arguments, 0, builder.getPtrTy());
  return {load_field(builder, counts, 0), load_field(builder, counts, 4), load_field(builder, counts, 8)};
}

/// Returns the position of a group from its number. The first row, and so any one-dimensional grid, needs no division.
Axes position_of(IRBuilderBase& builder, Value* number, const Axes& counts) {
  BasicBlock* const first_row = builder.GetInsertBlock();
  Instruction* const next = &*builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateICmpUGE(number, counts[0]), next, false));
  BasicBlock* const later_row = builder.GetInsertBlock();
  Value* const row = builder.CreateUDiv(number, counts[0]);
  Axes position{builder.CreateURem(number, counts[0]), builder.CreateURem(row, counts[1]),
                builder.CreateUDiv(row, counts[1])};
  builder.SetInsertPoint(next);
  for (const unsigned axis : {0, 1, 2}) {
    PHINode* const merged = builder.CreatePHI(builder.getInt32Ty(), 2);
    merged->addIncoming(axis == 0 ? number : builder.getInt32(0), first_row);
    merged->addIncoming(position[axis], later_row);
    position[axis] = merged;
  }
  return position;
}

/// Returns what must separate two groups' turns, so that the second finds its shared memory and its lanes free.
std::optional<Builtin> barrier_between_turns(Function& entry) {
  const auto is_shared = [](const GlobalVariable& each) { return each.getAddressSpace() == shared_space; };
  if (has_collectives(entry, Scope::group) || any_of(entry.getParent()->globals(), is_shared)) return Builtin::barrier;
  return has_collectives(entry, Scope::subgroup) ? std::optional(Builtin::subgroup_barrier) : std::nullopt;
}

void answer(ArrayRef<CallInst*> queries, const Axes& values) {
  for (CallInst* query : queries) {
    IRBuilder<> builder(query);
    replace(*query, select_axis(builder, *query, [&](unsigned axis) { return values[axis]; }));
  }
}

}  // namespace

void lower_indirect_grid(Function& entry, image::Variant& variant) {
  const SmallVector<CallInst*> requests = calls_of(entry, Builtin::loop_over_groups);
  if (requests.empty()) return;
  for (CallInst* request : requests) request->eraseFromParent();
  variant.loops_over_groups = true;
  if (variant.resources.empty() || variant.resources.front().offset != 0)
    variant.resources.insert(variant.resources.begin(), {.offset = 0, .dereferenced = true, .guards = {}});

  const SmallVector<CallInst*> ids = calls_of(entry, Builtin::group_id), sizes = calls_of(entry, Builtin::group_count);
  const SmallVector<ReturnInst*> returns = all<ReturnInst>(entry);
  const std::optional<Builtin> barrier = barrier_between_turns(entry);

  LLVMContext& context = entry.getContext();
  BasicBlock* const body = &entry.front();
  BasicBlock *const start = BasicBlock::Create(context, "", &entry, body),
                    *const turn = BasicBlock::Create(context, "", &entry, body),
                    *const latch = BasicBlock::Create(context, "", &entry),
                    *const end = BasicBlock::Create(context, "", &entry);
  IRBuilder<> builder(start);
  const Axes counts = load_counts(builder, entry.getArg(0));
  Value* const total = builder.CreateMul(builder.CreateMul(counts[0], counts[1]), counts[2]);
  Value* const first = emit(builder, Builtin::group_id, {builder.getInt32(0)});
  builder.CreateCondBr(builder.CreateICmpULT(first, total), turn, end);

  builder.SetInsertPoint(turn);
  PHINode* const number = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(builder.CreateBr(body));
  answer(ids, position_of(builder, number, counts));
  answer(sizes, counts);

  for (ReturnInst* last : returns) ReplaceInstWithInst(last, BranchInst::Create(latch));
  builder.SetInsertPoint(latch);
  if (barrier) emit(builder, *barrier);
  Value* const next = builder.CreateNUWAdd(number, emit(builder, Builtin::group_count, {builder.getInt32(0)}));
  builder.CreateCondBr(builder.CreateICmpULT(next, total), turn, end);
  number->addIncoming(first, start);
  number->addIncoming(next, latch);
  ReturnInst::Create(context, end);
  gather_allocas(entry);
  removeUnreachableBlocks(entry);  // If every thread fails, nothing reaches the latch.
}

}  // namespace weft::compiler
