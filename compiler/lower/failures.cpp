#include "compiler/lower/failures.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/ir/texts.hpp"

namespace weft::compiler {
namespace {

constexpr unsigned iterations_between_checks = 256;

}  // namespace

void lower_failures(Function& entry, image::Variant& variant) {
  const SmallVector<CallInst*> failures = calls_of(entry, Builtin::fail);
  if (failures.empty()) return;
  variant.can_fail = true;
  Texts texts(variant.texts);

  BasicBlock* const exit = BasicBlock::Create(entry.getContext(), "", &entry);
  IRBuilder<> builder(exit);
  emit(builder, Builtin::thread_exit);
  builder.CreateUnreachable();
  add_to_polling_loops(entry, iterations_between_checks, [&](IRBuilderBase& poll) {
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
    if (const DILocation* place = user_location(failure->getDebugLoc())) text += " at " + file_and_line(*place);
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
}

void link_reporting(Module& module, const image::Variant& variant, Library& library, Optimiser& optimiser) {
  if (variant.prints || variant.can_fail) library.link_reporting(module, optimiser);
}

}  // namespace weft::compiler
