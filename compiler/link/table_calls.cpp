#include "compiler/link/table_calls.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>

namespace weft::compiler {
namespace {

/// If `entry` loads from a constant table, replaces the call with a switch that has a case for each function of the
/// right type in the table.
void expand(CallInst& call, LoadInst& entry) {
  const DataLayout& layout = call.getDataLayout();
  SmallVector<GEPOperator*> geps;
  Value* start = entry.getPointerOperand();
  for (; isa<GEPOperator>(start); start = geps.back()->getPointerOperand()) geps.push_back(cast<GEPOperator>(start));
  auto* const table = dyn_cast<GlobalVariable>(start);
  if (table == nullptr || !table->isConstant() || !table->hasInitializer()) return;

  IRBuilder<> builder(&call);
  Value* offset = builder.getInt64(0);
  for (GEPOperator* gep : geps) offset = builder.CreateAdd(emitGEPOffset(&builder, layout, gep, true), offset);
  BasicBlock* const before = call.getParent();
  BasicBlock* const after = before->splitBasicBlock(&call);
  BasicBlock* const none = BasicBlock::Create(call.getContext(), "", call.getFunction());
  new UnreachableInst(call.getContext(), none);
  SwitchInst* const choice = SwitchInst::Create(offset, none, 0);
  ReplaceInstWithInst(before->getTerminator(), choice);

  PHINode* const result = call.getType()->isVoidTy() ? nullptr : PHINode::Create(call.getType(), 0, "", after->begin());
  for (std::uint64_t at = 0; at < layout.getTypeAllocSize(table->getValueType()); at += 8) {
    auto* const callee = dyn_cast_if_present<Function>(
        ConstantFoldLoadFromConst(table->getInitializer(), entry.getType(), APInt(64, at), layout));
    if (callee == nullptr || callee->getFunctionType() != call.getFunctionType()) continue;
    builder.SetInsertPoint(BasicBlock::Create(call.getContext(), "", call.getFunction(), after));
    choice->addCase(builder.getInt64(at), builder.GetInsertBlock());
    CallInst* const direct = builder.Insert(cast<CallInst>(call.clone()));
    direct->setCalledOperand(callee);
    builder.CreateBr(after);
    if (result != nullptr) result->addIncoming(direct, builder.GetInsertBlock());
  }
  replace(call, result);
}

}  // namespace

void expand_table_calls(Function& function) {
  for (CallInst* call : all<CallInst>(function))
    if (auto* entry = dyn_cast<LoadInst>(call->getCalledOperand())) expand(*call, *entry);
}

}  // namespace weft::compiler
