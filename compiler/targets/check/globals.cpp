#include "compiler/targets/check/globals.hpp"

#include "compiler/frontend/local_statics.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/host_variables.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/thread_state.hpp"
#include "compiler/lower/global_writes.hpp"
#include "compiler/lower/globals.hpp"
#include "compiler/lower/random_seed.hpp"
#include "compiler/lower/thread_locals.hpp"
#include "compiler/lower/variables.hpp"
#include "compiler/targets/check/function_addresses.hpp"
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
  if (host_symbol_of(variable).empty()) return nullptr;
  for (const ImplicitKind kind : {ImplicitKind::host_snapshot, ImplicitKind::host_constant, ImplicitKind::host_value})
    if (const ImplicitArgument* argument = find_implicit_argument(info, kind, host_symbol_of(variable)))
      return argument;
  return nullptr;
}

void bind(GlobalVariable& variable, function_ref<Value*(IRBuilderBase&)> find_address) {
  convertUsersOfConstantsToInstructions({&variable});
  DenseMap<Function*, Value*> addresses;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* const user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) continue;
    Value*& address = addresses[user->getFunction()];
    if (address == nullptr) {
      BasicBlock& start = user->getFunction()->front();
      IRBuilder<> builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
      address = find_address(builder);
    }
    use = address;
  }
}

/// Returns the constants that hold an address which is known only at the launch, and that are not bound themselves.
SmallVector<GlobalVariable*> unbound_holders(Module& module, const KernelInfo& info) {
  SetVector<Constant*> reached;
  for (GlobalVariable& variable : module.globals())
    if (argument_for(variable, info) != nullptr || is_received_marker(variable, info)) reached.insert(&variable);
  SmallVector<GlobalVariable*> holders;
  for (std::size_t i = 0; i < reached.size(); ++i)
    for (User* user : reached[i]->users())
      if (isa<Constant>(user) && reached.insert(cast<Constant>(user)) && isa<GlobalVariable>(user))
        holders.push_back(cast<GlobalVariable>(user));
  return holders;
}

/// Stores a constant one scalar at a time into memory that holds zeros.
void store_parts(IRBuilderBase& builder, Constant& value, Value* address) {
  if (value.isNullValue() || isa<UndefValue>(value)) return;
  if (!value.getType()->isAggregateType()) {
    builder.CreateAlignedStore(&value, address, Align(1));
    return;
  }
  for (unsigned i = 0; Constant* const part = value.getAggregateElement(i); ++i)
    store_parts(builder, *part, builder.CreateConstInBoundsGEP2_32(value.getType(), address, 0, i));
}

/// Moves `errno` and the `holders`, which are thread-local or known only at the launch, into one variable of the entry.
/// The runtime keeps its address for the other functions.
void make_thread_variables(Module& module, ArrayRef<GlobalVariable*> holders) {
  SmallVector<CallInst*> errno_calls;
  for (Function& function : module)
    for (CallInst* call : all<CallInst>(function))
      if (is_errno_location(callee_name(*call))) errno_calls.push_back(call);
  if (errno_calls.empty() && holders.empty()) return;

  Function& entry = entry_of(module);
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<std::uint64_t> offsets;
  std::uint64_t bytes = sizeof(ThreadState);
  Align max_alignment(alignof(ThreadState));
  for (const GlobalVariable* holder : holders) {
    const Align alignment = module.getDataLayout().getPreferredAlign(holder);
    max_alignment = std::max(max_alignment, alignment);
    bytes = offsets.emplace_back(alignTo(bytes, alignment)) + size_of_object(*holder);
  }
  AllocaInst* const frame = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  frame->setAlignment(max_alignment);
  const auto address_at = [&](IRBuilderBase& at, std::uint64_t offset) {
    Value* start = frame;
    if (at.GetInsertBlock()->getParent() != &entry)
      start = call_hook(at, "thread_variables", ConstantPointerNull::get(at.getPtrTy()), at.getPtrTy());
    return at.CreateConstInBoundsGEP1_64(at.getInt8Ty(), start, offset);
  };
  builder.CreateMemSet(frame, builder.getInt8(0), bytes, max_alignment);
  call_hook(builder, "thread_variables", frame, builder.getPtrTy());
  for (const auto [holder, offset] : zip(holders, offsets)) {
    store_parts(builder, *holder->getInitializer(), address_at(builder, offset));
    holder->setInitializer(nullptr);
    holder->setLinkage(GlobalValue::ExternalLinkage);
  }
  for (const auto [holder, offset] : zip(holders, offsets))
    bind(*holder, [&](IRBuilderBase& at) { return address_at(at, offset); });
  for (CallInst* call : errno_calls) {
    builder.SetInsertPoint(call);
    replace(*call, address_at(builder, 0));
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
  SmallVector<GlobalVariable*> own = unbound_holders(module, info);
  append_range(own, thread_locals_in(module));
  make_thread_variables(module, own);
  load_random_seed(module, info, [](IRBuilderBase& at) {
    return load_field(at, running_thread(at), offsetof(image::CheckThread, arguments), at.getPtrTy());
  });
  SmallVector<const ImplicitArgument*> copies;
  for (GlobalVariable& variable : module.globals()) {
    if (host_symbol_of(variable).empty() || !is_plain_data(variable)) continue;
    if (const ImplicitArgument* argument = argument_for(variable, info)) {
      bind(variable, [&](IRBuilderBase& at) { return address_of_argument(at, *argument); });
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
}

}  // namespace weft::compiler
