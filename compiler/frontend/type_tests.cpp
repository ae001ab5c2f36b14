#include "compiler/frontend/type_tests.hpp"

#include "compiler/frontend/vtables.hpp"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace weft::compiler {
namespace {

void drop(CallInst& test) {
  for (User* user : make_early_inc_range(test.users()))
    if (isa<AssumeInst>(user)) cast<AssumeInst>(user)->eraseFromParent();
  replace(test, ConstantInt::getTrue(test.getContext()));
}

}  // namespace

BorrowedOptions& borrowed_options() {
  static BorrowedOptions options;
  return options;
}

bool is_type_test(const Value& value) {
  const auto* const call = dyn_cast<IntrinsicInst>(&value);
  return call != nullptr && is_contained({Intrinsic::type_test, Intrinsic::public_type_test}, call->getIntrinsicID());
}

void expand_checked_loads(Function& function) {
  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    if (call->getIntrinsicID() != Intrinsic::type_checked_load) continue;
    IRBuilder<> builder(call);
    Value *const start = call->getArgOperand(0), *const offset = call->getArgOperand(1);
    // For a pointer to a member, `start` is already the entry's address.
    const bool is_at_start = isa<ConstantInt>(offset) && cast<ConstantInt>(offset)->isZero();
    Value* const entry =
        builder.CreateLoad(builder.getPtrTy(), is_at_start ? start : builder.CreatePtrAdd(start, offset));
    builder.CreateIntrinsic(Intrinsic::type_test, {start, call->getArgOperand(2)});
    for (User* part : make_early_inc_range(call->users()))
      replace(*cast<Instruction>(part), part->getType()->isPointerTy() ? entry : builder.getTrue());
    call->eraseFromParent();
  }
}

void drop_type_tests(Function& function) {
  for (CallInst* test : filter_to_vector(all<CallInst>(function), [](CallInst* call) { return is_type_test(*call); }))
    drop(*test);
}

bool strip_type_tests(Module& host) {
  if (!borrowed_options().type_tests) return false;
  for (const Intrinsic::ID id : {Intrinsic::type_test, Intrinsic::public_type_test}) {
    Function* const intrinsic = Intrinsic::getDeclarationIfExists(&host, id);
    if (intrinsic == nullptr) continue;
    // A test that is branched on belongs to -fsanitize=cfi.
    for (User* test : make_early_inc_range(intrinsic->users()))
      if (all_of(test->users(), IsaPred<AssumeInst>)) drop(*cast<CallInst>(test));
    if (intrinsic->use_empty()) intrinsic->eraseFromParent();
  }
  const auto is_kept_for_tests = [](Constant* used) {
    return isa<GlobalValue>(used) && is_vtable(*cast<GlobalValue>(used)) &&
           cast<GlobalValue>(used)->hasAvailableExternallyLinkage();
  };
  SmallVector<GlobalValue*> used;
  collectUsedGlobalVariables(host, used, true);
  if (any_of(used, is_kept_for_tests)) removeFromUsedLists(host, is_kept_for_tests);
  for (GlobalVariable& variable : host.globals()) {
    if (!is_vtable(variable)) continue;
    variable.eraseMetadata(LLVMContext::MD_vcall_visibility);
    if (borrowed_options().type_metadata) variable.eraseMetadata(LLVMContext::MD_type);
  }
  return true;
}

}  // namespace weft::compiler
