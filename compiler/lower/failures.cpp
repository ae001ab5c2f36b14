#include "compiler/lower/failures.hpp"

#include "compiler/analysis/polling.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/failure_message.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/ir/texts.hpp"
#include "compiler/lower/print.hpp"
#include "contract/formatted_detail.hpp"
#include "contract/report.hpp"

namespace weft::compiler {
namespace {

constexpr unsigned iterations_between_checks = 256;

/// Whether a string is in the kernel's own constants or variables. Any other may be the host's, and a launch must not
/// be rejected for a pointer that only a message reads.
bool is_kernels_own(const Value& text) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(&text, objects);
  return all_of(objects, [](const Value* object) {
    if (isa<AllocaInst, ConstantPointerNull>(object)) return true;
    if (const auto* load = dyn_cast<LoadInst>(object)) object = getUnderlyingObject(load->getPointerOperand());
    const auto* const variable = dyn_cast<GlobalVariable>(object);
    return variable != nullptr && variable->isConstant() && variable->hasInitializer();
  });
}

/// Adds to the report's block a phi for the format and for each number, and returns them.
SmallVector<PHINode*> add_message_phis(IRBuilderBase& builder) {
  SmallVector<PHINode*> phis{builder.CreatePHI(builder.getInt32Ty(), 0)};
  while (phis.size() <= image::FormattedDetail::max_numbers) phis.push_back(builder.CreatePHI(builder.getInt64Ty(), 0));
  return phis;
}

void pass_message(const FormattedMessage& message, CallInst& failure, ArrayRef<PHINode*> phis, Texts& texts) {
  IRBuilder<> builder(&failure);
  phis[0]->addIncoming(builder.getInt32(message.is_plain() ? image::inline_text : texts.index_of(message.format)),
                       failure.getParent());
  for (const auto [index, phi] : enumerate(phis.drop_front()))
    phi->addIncoming(
        index < message.numbers.size() ? as_two_words(builder, message.numbers[index]) : builder.getInt64(0),
        failure.getParent());
}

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
  const auto message_for = [](const CallInst* failure) { return format_message(message_of(*failure), is_kernels_own); };
  const bool formats = any_of(failures, [&](const CallInst* failure) { return !message_for(failure).is_plain(); });
  const SmallVector<PHINode*> message_phis = formats ? add_message_phis(builder) : SmallVector<PHINode*>();
  SmallVector<Value*> arguments{index, detail};
  append_range(arguments, message_phis);
  call_reporting(builder, formats ? "formatted_failure" : "failure", builder.getVoidTy(), arguments);
  builder.CreateBr(exit);

  for (CallInst* failure : failures) {
    std::string text = constant_string(failure->getArgOperand(0))->str();
    if (const DILocation* place = user_location(failure->getDebugLoc())) text += " at " + file_and_line(*place);
    Value* unknown = failure->getArgOperand(1);
    if (const std::optional<StringRef> known = constant_string(unknown)) {
      text += ": " + known->str();
      unknown = ConstantPointerNull::get(builder.getPtrTy());
    }
    const FormattedMessage message = message_for(failure);
    if (message.is_plain() && !message.format.empty()) text += ": " + message.format;
    if (message.text != nullptr) unknown = message.text;
    if (formats) pass_message(message, *failure, message_phis, texts);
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
