#include "compiler/targets/check/calls.hpp"

#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/failure_message.hpp"
#include "contract/programs/check.hpp"

namespace weft::compiler {
namespace {

using image::CheckCollective;
using image::CheckThread;

Value* thread_field(IRBuilderBase& builder, std::size_t offset) {
  return load_field(builder, running_thread(builder), offset);
}

Value* along_axis(IRBuilderBase& builder, CallInst& call, std::size_t offset) {
  return load_field(builder, builder.CreateGEP(builder.getInt32Ty(), running_thread(builder), call.getArgOperand(0)),
                    offset);
}

Value* collective(IRBuilderBase& builder, CallInst& call, CheckCollective which, Hooks& hooks) {
  SmallVector<Value*> operands(call.args());
  Value* const mask =
      !operands.empty() && operands.back()->getType()->isIntegerTy(64) ? operands.pop_back_val() : nullptr;
  operands.resize(3, builder.getInt32(0));
  SmallVector<Value*> arguments{hooks.site(call), builder.getInt32(static_cast<unsigned>(which))};
  for (Value* operand : operands) arguments.push_back(builder.CreateZExt(operand, builder.getInt32Ty()));
  if (mask != nullptr) arguments.push_back(mask);
  Value* const result =
      call_hook(builder, mask != nullptr ? "masked_collective" : "collective", arguments, builder.getInt64Ty());
  return call.getType()->isVoidTy() ? nullptr : builder.CreateTrunc(result, call.getType());
}

/// Returns a read site, for a hook that reads strings.
Value* reading_site(const Instruction& place, Hooks& hooks) {
  return hooks.site(place, {.kind = image::CheckSite::Kind::read});
}

/// Returns an array of 64-bit words that holds the arguments, since hosts differ in how they pass variadic ones.
Value* as_words(IRBuilderBase& builder, CallInst& call, ArrayRef<Value*> arguments) {
  BasicBlock& start = call.getFunction()->front();
  Type* const word = builder.getInt64Ty();
  Value* const words = IRBuilder<>(&start, start.begin()).CreateAlloca(ArrayType::get(word, arguments.size() + 1));
  for (const auto [index, argument] : enumerate(arguments)) {
    Type* const type = argument->getType();
    builder.CreateStore(type->isIntegerTy() ? builder.CreateZExtOrTrunc(argument, word)
                        : type->isFloatTy() ? builder.CreateFPExt(argument, builder.getDoubleTy())
                        : type->isPointerTy() || type->isDoubleTy() ? argument
                                                                    : builder.getInt64(0),
                        builder.CreateConstGEP1_64(word, words, index));
  }
  return words;
}

Value* print(IRBuilderBase& builder, CallInst& call, Hooks& hooks) {
  Value* const words = as_words(builder, call, SmallVector<Value*>(drop_begin(call.args())));
  call_hook(builder, "print",
            {reading_site(call, hooks), call.getArgOperand(0), words, builder.getInt32(call.arg_size() - 1)});
  return builder.getInt32(0);
}

Value* fail(IRBuilderBase& builder, const Instruction& place, Hooks& hooks, Value* what, Value* detail = nullptr) {
  return call_hook(
      builder, "fail",
      {reading_site(place, hooks), what, detail != nullptr ? detail : ConstantPointerNull::get(builder.getPtrTy())});
}

Value* fail_with_message(IRBuilderBase& builder, CallInst& call, Hooks& hooks) {
  const FormattedMessage message = format_message(message_of(call), [](const Value&) { return true; });
  Value* const what = call.getArgOperand(0);
  if (message.format.empty()) return fail(builder, call, hooks, what, call.getArgOperand(1));
  const std::string format = message.is_plain() ? join(split(message.format, '%'), "%%") : message.format;
  return call_hook(builder, "formatted_fail",
                   {reading_site(call, hooks), what, builder.CreateGlobalString(format),
                    message.text != nullptr ? message.text : ConstantPointerNull::get(builder.getPtrTy()),
                    as_words(builder, call, message.numbers), builder.getInt32(message.numbers.size())});
}

Value* lower(IRBuilderBase& builder, Builtin builtin, CallInst& call, Hooks& hooks) {
  switch (builtin) {
    case Builtin::local_id: return along_axis(builder, call, offsetof(CheckThread, local_id));
    case Builtin::group_id: return along_axis(builder, call, offsetof(CheckThread, group_id));
    case Builtin::group_size: return along_axis(builder, call, offsetof(CheckThread, group_size));
    case Builtin::group_count: return along_axis(builder, call, offsetof(CheckThread, group_count));
    case Builtin::subgroup_size: return thread_field(builder, offsetof(CheckThread, subgroup_size));
    case Builtin::subgroup_lane: return thread_field(builder, offsetof(CheckThread, subgroup_lane));
    case Builtin::dynamic_shared_bytes:
      return thread_field(builder, offsetof(CheckThread, context.dynamic_shared_bytes));
    case Builtin::context:
      return builder.CreateConstGEP1_64(builder.getInt8Ty(), running_thread(builder), offsetof(CheckThread, context));
    case Builtin::barrier: return collective(builder, call, CheckCollective::barrier, hooks);
    case Builtin::masked_barrier:
    case Builtin::subgroup_barrier: return collective(builder, call, CheckCollective::subgroup_barrier, hooks);
    case Builtin::masked_shuffle:
    case Builtin::shuffle: return collective(builder, call, CheckCollective::shuffle, hooks);
    case Builtin::masked_ballot:
    case Builtin::ballot: return collective(builder, call, CheckCollective::ballot, hooks);
    case Builtin::matrix_word: return builder.getInt32(0);  // `check` never reaches a matrix instruction.
    case Builtin::tensor_map:
    case Builtin::in_space:
    case Builtin::variable: return call.getArgOperand(0);
    case Builtin::print: return print(builder, call, hooks);
    case Builtin::fail: return fail_with_message(builder, call, hooks);
    case Builtin::refuse: return fail(builder, call, hooks, call.getArgOperand(0));
    case Builtin::assembly: return fail(builder, call, hooks, builder.CreateGlobalString("assembly was reached"));
    default: return nullptr;  // The declarations, which are in the variant already.
  }
}

void guard_division(BinaryOperator& division, Hooks& hooks) {
  Value *const dividend = division.getOperand(0), *const divisor = division.getOperand(1);
  const auto* const known = dyn_cast<ConstantInt>(divisor);
  if (divisor->getType()->isVectorTy() || (known != nullptr && !known->isZero() && !known->isMinusOne())) return;
  IRBuilder<> builder(&division);
  const auto fail_if = [&](Value* condition, StringRef what) {
    IRBuilder<> failing(SplitBlockAndInsertIfThen(condition, division.getIterator(), true));
    fail(failing, division, hooks, failing.CreateGlobalString(what));
    builder.SetInsertPoint(&division);
  };
  fail_if(builder.CreateIsNull(divisor), "an integer was divided by zero");
  if (division.getOpcode() == Instruction::UDiv || division.getOpcode() == Instruction::URem) return;
  const unsigned bits = divisor->getType()->getIntegerBitWidth();
  fail_if(builder.CreateAnd(builder.CreateICmpEQ(dividend, builder.getInt(APInt::getSignedMinValue(bits))),
                            builder.CreateICmpEQ(divisor, builder.getInt(APInt::getAllOnes(bits)))),
          "an integer division overflowed");
}

}  // namespace

void lower_calls(Function& function, Hooks& hooks) {
  for (Instruction* instruction : all<Instruction>(function)) {
    IRBuilder<> builder(instruction);
    auto* const call = dyn_cast<CallInst>(instruction);
    if (isa<FenceInst>(instruction)) {
      if (getAtomicSyncScopeID(instruction) != SyncScope::SingleThread)
        call_hook(builder, "fence", {hooks.atomic_site(*instruction)});
      instruction->eraseFromParent();
    } else if (instruction->isAtomic()) {
      make_plain(*instruction);  // One thread runs at a time.
    } else if (const std::optional<Builtin> builtin = builtin_of(*instruction)) {
      replace(*call, lower(builder, *builtin, *call, hooks));
    } else if (call != nullptr && (callee_of(*call) == nullptr || !callee_of(*call)->isDeclaration())) {
      call_hook(builder, "enter", {hooks.site(*call)});
      builder.SetInsertPoint(call->getParent(), std::next(call->getIterator()));
      builder.SetCurrentDebugLocation(call->getDebugLoc());
      call_hook(builder, "leave", {});
    } else if (instruction->isIntDivRem()) {
      guard_division(*cast<BinaryOperator>(instruction), hooks);
    } else if (isa<UnreachableInst>(instruction)) {
      const auto* const before = dyn_cast_if_present<CallInst>(instruction->getPrevNode());
      if (before == nullptr || !callee_name(*before).ends_with("_fail"))
        fail(builder, *instruction, hooks, builder.CreateGlobalString("code that should be unreachable was reached"));
    }
  }
}

}  // namespace weft::compiler
