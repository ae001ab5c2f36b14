#include "compiler/frontend/recognise.hpp"

#include "compiler/ir/builtins.hpp"

#include <llvm/ADT/DepthFirstIterator.h>

namespace weft::compiler {
namespace {

struct Failure {
  Instruction* place;  ///< this instruction and the rest of its block are erased
  std::string what;
  Value* detail = nullptr;
  const CallInst* thrower = nullptr;  ///< the call that throws, if the failure is an exception
};

Value* first_literal(const Instruction& instruction) {
  const auto* found = find_if(instruction.operands(), [](const Use& operand) {
    const auto* variable = dyn_cast<GlobalVariable>(operand);
    return variable != nullptr && variable->getName().starts_with(".str") && constant_string(variable);
  });
  return found == instruction.op_end() ? nullptr : found->get();
}

/// Describes a `throw`. The message is its constructor's C string, or else the first string literal after the
/// allocation.
Failure describe_throw(CallInst& allocation) {
  Failure failure{.place = &allocation, .what = "an exception was thrown", .thrower = &allocation};
  CallInst* constructor = nullptr;
  for (User* user : allocation.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call == nullptr || call->getArgOperand(0) != &allocation) continue;
    if (callee_name(*call) == "__cxa_throw") {
      const std::string type = demangle(call->getArgOperand(1)->getName());
      failure.what = (StringRef(type).substr(std::strlen("typeinfo for ")) + " was thrown").str();
      failure.thrower = call;
    } else if (callee_name(*call).ends_with("EPKc") && call->arg_size() == 2) {
      constructor = call;
    }
  }
  if (constructor != nullptr) {
    failure.place = constructor;
    failure.detail = constructor->getArgOperand(1);
    return failure;
  }
  for (BasicBlock* block : depth_first(allocation.getParent())) {
    for (const Instruction& instruction :
         make_range(block == allocation.getParent() ? allocation.getIterator() : block->begin(), block->end())) {
      failure.detail = first_literal(instruction);
      if (failure.detail != nullptr) return failure;
    }
  }
  return failure;
}

/// libstdc++ throws from functions in its shared library, such as std::__throw_length_error.
Failure describe_library_throw(CallInst& call, StringRef kind) {
  Failure failure{.place = &call, .what = {}, .thrower = &call};
  const bool formats = kind.consume_back("_fmt");
  failure.what = ("std::" + kind + " was thrown").str();
  if (call.arg_size() == 0 || !call.getArgOperand(0)->getType()->isPointerTy()) return failure;
  failure.detail = call.getArgOperand(0);
  if (const std::optional<StringRef> format = constant_string(failure.detail); format && formats) {
    SmallVector<StringRef> parts;
    format->split(parts, " (which is %zu)");
    failure.detail = IRBuilder<>(&call).CreateGlobalString(join(parts, ""));
  }
  return failure;
}

std::optional<Failure> describe(CallInst& call) {
  const StringRef name = callee_name(call);
  if (name == "__cxa_allocate_exception") return describe_throw(call);

  const int condition = StringSwitch<int>(name)
                            .Case("__assert_fail", 0)
                            .Cases({"__assert_rtn", "_ZSt21__glibcxx_assert_failPKciS0_S0_"}, 3)
                            .Default(-1);
  if (condition >= 0) return Failure{&call, "assertion failed", call.getArgOperand(condition)};
  if (name.contains("__libcpp_verbose_abort")) return Failure{&call, "assertion failed in the standard library"};
  if (is_contained({"abort", "exit", "_exit", "_Exit", "quick_exit", "_ZSt9terminatev", "__cxa_pure_virtual"}, name))
    return Failure{&call, demangle(name).substr(0, demangle(name).find('(')) + "() was called"};
  if (is_contained({"llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"}, name))
    return Failure{&call, "a trap was reached"};

  StringRef rest = name;
  std::size_t length = 0;
  if (rest.consume_front("_ZSt") && !rest.consumeInteger(10, length) && rest.starts_with("__throw_") &&
      !rest.starts_with("__throw_bad_variant_access"))
    return describe_library_throw(call, rest.take_front(length).drop_front(std::strlen("__throw_")));
  return std::nullopt;
}

}  // namespace

void recognise_failures(Function& function) {
  // A failure erases what follows it, which may be another.
  for (const WeakVH& handle : to_vector_of<WeakVH>(all<CallInst>(function))) {
    auto* call = dyn_cast_if_present<CallInst>(handle);
    const std::optional<Failure> failure = call == nullptr ? std::nullopt : describe(*call);
    if (!failure) continue;

    IRBuilder<> builder(failure->place);
    builder.SetCurrentDebugLocation(call->getDebugLoc());
    Value* const detail = failure->detail != nullptr ? failure->detail : ConstantPointerNull::get(builder.getPtrTy());
    CallInst* const fail = emit(builder, Builtin::fail, {builder.CreateGlobalString(failure->what), detail});
    if (failure->thrower != nullptr) {
      fail->setMetadata(thrown_metadata, MDNode::get(function.getContext(), {}));
      fail->setMetadata(caught_metadata, failure->thrower->getMetadata(caught_metadata));
    }
    const bool allocation_stays = failure->place != call;
    changeToUnreachable(failure->place);
    if (allocation_stays) replace(*call, PoisonValue::get(call->getType()));
  }
  removeUnreachableBlocks(function);
}

}  // namespace weft::compiler
