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
      failure.what = ending_of(*call)->what;
      failure.thrower = call;
    } else if (constructs_plain_exception(*call)) {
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
std::optional<Ending> library_throw(const CallInst& call) {
  StringRef rest = callee_name(call);
  std::size_t length = 0;
  if (!rest.consume_front("_ZSt") || rest.consumeInteger(10, length)) return std::nullopt;
  StringRef kind = rest.take_front(length);
  if (!kind.consume_front("__throw_") || kind == "bad_variant_access") return std::nullopt;
  kind.consume_back("_fmt");
  const bool has_text = call.arg_size() != 0 && call.getArgOperand(0)->getType()->isPointerTy();
  return Ending{("std::" + kind + " was thrown").str(), has_text ? call.getArgOperand(0) : nullptr, true};
}

std::optional<Failure> describe(CallInst& call) {
  if (callee_name(call) == "__cxa_allocate_exception") return describe_throw(call);
  const std::optional<Ending> ending = builtin_of(call) ? std::nullopt : ending_of(call);
  if (!ending) return std::nullopt;
  Failure failure{&call, ending->what, ending->detail, ending->throws ? &call : nullptr};
  if (ending->throws && ending->detail != nullptr && call.getFunctionType()->isVarArg())
    if (const std::optional<StringRef> format = constant_string(ending->detail))
      failure.detail = IRBuilder<>(&call).CreateGlobalString(join(split(*format, " (which is %zu)"), ""));
  return failure;
}

std::string was_called(StringRef symbol) {
  const std::string name = demangle(symbol);
  StringRef plain = name;
  plain.consume_front("void ");
  return (plain.substr(0, plain.find('(')) + "() was called").str();
}

}  // namespace

std::optional<Ending> ending_of(const CallInst& call) {
  const StringRef name = callee_name(call);
  if (const std::optional<Builtin> builtin = builtin_of(call)) {
    if (builtin != Builtin::fail) return std::nullopt;
    Value* const detail = call.getArgOperand(1);
    return Ending{constant_string(call.getArgOperand(0)).value_or("").str(),
                  isa<ConstantPointerNull>(detail) ? nullptr : detail, call.hasMetadata(thrown_metadata)};
  }
  if (name == "__cxa_throw") {
    const std::string type = demangle(call.getArgOperand(1)->getName());
    return Ending{(StringRef(type).substr(std::strlen("typeinfo for ")) + " was thrown").str(), nullptr, true};
  }
  const int condition = StringSwitch<int>(name)
                            .Case("__assert_fail", 0)
                            .Cases({"__assert_rtn", "_ZSt21__glibcxx_assert_failPKciS0_S0_"}, 3)
                            .Default(-1);
  if (condition >= 0) return Ending{"assertion failed", call.getArgOperand(condition)};
  if (name.contains("__libcpp_verbose_abort")) return Ending{"assertion failed in the standard library"};
  if (is_contained({"abort", "exit", "_exit", "_Exit", "quick_exit", "_ZSt9terminatev", "__cxa_pure_virtual"}, name))
    return Ending{was_called(name)};
  if (is_contained({"llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"}, name)) return Ending{"a trap was reached"};
  if (name == "__cxa_bad_cast") return Ending{"std::bad_cast was thrown", nullptr, true};
  if (name == "__cxa_bad_typeid") return Ending{"std::bad_typeid was thrown", nullptr, true};
  if (name == "__cxa_throw_bad_array_new_length") return Ending{"std::bad_array_new_length was thrown", nullptr, true};
  if (std::optional<Ending> thrown = library_throw(call)) return thrown;

  const Function* const callee = callee_of(call);
  if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic() || !call.doesNotReturn())
    return std::nullopt;
  const bool may_throw = call.hasMetadata(caught_metadata) || name.contains_insensitive("throw");
  return Ending{was_called(name), nullptr, may_throw, true};
}

bool constructs_plain_exception(const CallInst& call) {
  const auto* const object = call.arg_size() == 2 ? dyn_cast<CallInst>(call.getArgOperand(0)) : nullptr;
  return object != nullptr && callee_name(*object) == "__cxa_allocate_exception" && callee_name(call).ends_with("EPKc");
}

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
