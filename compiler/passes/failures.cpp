#include "compiler/passes/failures.hpp"

#include "compiler/passes/library.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/polling.hpp"

namespace weft::compiler {
namespace {

constexpr unsigned turns_between_looks = 256;

}  // namespace

bool lower_failures(Function& entry, Texts& texts, const SourceMap& sources) {
  const SmallVector<CallInst*> failures = calls_of(entry, Marker::fail);
  if (failures.empty()) return false;

  BasicBlock* const exit = BasicBlock::Create(entry.getContext(), "", &entry);
  IRBuilder<> builder(exit);
  emit(builder, Marker::leave);
  builder.CreateUnreachable();
  add_to_polling_loops(entry, turns_between_looks, [&](IRBuilderBase& poll) {
    Value* const failed = poll.CreateIsNotNull(call_reporting(poll, "launch_failed", poll.getInt32Ty(), {}));
    SplitBlockAndInsertIfThen(failed, poll.GetInsertPoint(), false, nullptr, nullptr, nullptr, exit);
  });

  BasicBlock* const report = BasicBlock::Create(entry.getContext(), "report", &entry);
  builder.SetInsertPoint(report);
  PHINode* const index = builder.CreatePHI(builder.getInt32Ty(), failures.size());
  PHINode* const detail = builder.CreatePHI(builder.getPtrTy(), failures.size());
  call_reporting(builder, "failure", builder.getVoidTy(), {index, detail});
  builder.CreateBr(exit);

  for (CallInst* failure : failures) {
    std::string text = constant_string(failure->getArgOperand(0))->str();
    if (const DILocation* place = sources.user_location(failure->getDebugLoc()))
      text += " at " + SourceMap::position(*place);
    Value* unknown = failure->getArgOperand(1);
    if (const std::optional<StringRef> known = constant_string(unknown)) {
      text += ": " + known->str();
      unknown = ConstantPointerNull::get(builder.getPtrTy());
    }
    BasicBlock* const block = failure->getParent();
    changeToUnreachable(failure);
    ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(report));
    index->addIncoming(builder.getInt32(texts.index_of(text)), block);
    detail->addIncoming(unknown, block);
  }
  gather_allocas(entry);
  return true;
}

}  // namespace weft::compiler
