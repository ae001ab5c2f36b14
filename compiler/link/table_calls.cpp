#include "compiler/link/table_calls.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>

namespace weft::compiler {
namespace {

void expand(CallInst& call, LoadInst& entry) {
  const DataLayout& layout = call.getDataLayout();
  SmallVector<GEPOperator*> steps;
  Value* start = entry.getPointerOperand();
  for (; isa<GEPOperator>(start); start = steps.back()->getPointerOperand()) steps.push_back(cast<GEPOperator>(start));
  auto* const table = dyn_cast<GlobalVariable>(start);
  if (table == nullptr || !table->isConstant() || !table->hasInitializer()) return;

  IRBuilder<> builder(&call);
  Value* offset = builder.getInt64(0);
  for (GEPOperator* step : steps) offset = builder.CreateAdd(emitGEPOffset(&builder, layout, step, true), offset);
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
