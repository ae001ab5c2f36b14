#include "compiler/targets/check/globals.hpp"

#include "compiler/frontend/local_statics.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/host_variables.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/lower/global_writes.hpp"
#include "compiler/lower/globals.hpp"
#include "compiler/lower/variables.hpp"
#include "compiler/targets/check/hooks.hpp"
#include "contract/programs/check.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

/// The largest unneeded variable that gets a stand-in, which takes room in the image.
constexpr std::uint64_t max_stand_in_bytes = 1 << 20;

Value* address_of_argument(IRBuilderBase& builder, const ImplicitArgument& argument) {
  Value* const block =
      load_field(builder, running_thread(builder), offsetof(image::CheckThread, arguments), builder.getPtrTy());
  return address_in_kernel(builder, block, argument.kind, argument.offset);
}

/// Prefers a copy in a buffer, since the pointers in other variables lead to that one.
const ImplicitArgument* argument_for(const GlobalVariable& variable, const KernelInfo& info) {
  for (const ImplicitKind kind : {ImplicitKind::host_snapshot, ImplicitKind::host_constant, ImplicitKind::host_value})
    if (const ImplicitArgument* argument = find_implicit_argument(info, kind, host_symbol_of(variable)))
      return argument;
  return nullptr;
}

void bind(GlobalVariable& variable, const ImplicitArgument& argument) {
  convertUsersOfConstantsToInstructions({&variable});
  DenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* const user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) continue;
    Value*& address = addresses[user->getFunction()];
    if (address == nullptr) {
      BasicBlock& start = user->getFunction()->front();
      IRBuilder<> builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
      address = address_of_argument(builder, argument);
    }
    use = address;
  }
}

/// Makes `errno` a variable of the entry, whose address the runtime keeps for the other functions.
void share_errno(Module& module) {
  SmallVector<CallInst*> calls;
  for (Function& function : module)
    for (CallInst* call : all<CallInst>(function))
      if (is_errno_location(callee_name(*call))) calls.push_back(call);
  if (calls.empty()) return;
  BasicBlock& start = entry_of(module).front();
  IRBuilder<> builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
  Value* const variable = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), variable);
  call_hook(builder, "error_number", variable, builder.getPtrTy());
  for (CallInst* call : calls) {
    builder.SetInsertPoint(call);
    replace(*call,
            call_hook(builder, "error_number", ConstantPointerNull::get(builder.getPtrTy()), builder.getPtrTy()));
  }
}

/// Passes the address of each write to one function, which fails if that is inside one of the copies.
void check_writes(Module& module, ArrayRef<const ImplicitArgument*> copies) {
  IRBuilder<> builder(module.getContext());
  Function* const check = Function::Create(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                                           GlobalValue::InternalLinkage, "weft_refuse_global_write", module);
  check->setDoesNotThrow();
  for (Function& function : module) {
    for (Instruction* instruction : all<Instruction>(function)) {
      const Use* const address = written_address(*instruction);
      if (address != nullptr && !isa<AllocaInst>(getUnderlyingObject(address->get())))
        IRBuilder<>(instruction).CreateCall(check, address->get());
    }
  }
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", check));
  builder.SetInsertPoint(builder.CreateRetVoid());
  for (const ImplicitArgument* copy : copies)
    fail_if_inside(builder, check->getArg(0), address_of_argument(builder, *copy), copy->host_bytes, copy->host_symbol);
}

}  // namespace

void bind_unoptimised_globals(Module& module, const KernelInfo& info) {
  SmallVector<const ImplicitArgument*> copies;
  for (GlobalVariable& variable : module.globals()) {
    if (host_symbol_of(variable).empty() || !is_plain_data(variable)) continue;
    if (const ImplicitArgument* argument = argument_for(variable, info)) {
      bind(variable, *argument);
      if (argument->kind != ImplicitKind::host_value) copies.push_back(argument);
    }
    variable.removeDeadConstantUsers();
    if (!variable.isDeclaration() || variable.use_empty() || size_of_object(variable) > max_stand_in_bytes) continue;
    // The optimised kernel does not need the value, but the unoptimised one may still read it.
    const bool is_guard = is_local_guard(variable.getName());
    variable.setInitializer(is_guard ? ConstantInt::get(variable.getValueType(), 1)
                                     : Constant::getNullValue(variable.getValueType()));
    variable.setLinkage(GlobalValue::InternalLinkage);
    variable.setConstant(true);
  }
  if (!copies.empty()) check_writes(module, copies);
  share_errno(module);
}

}  // namespace weft::compiler
