#include "compiler/lower/globals.hpp"

#include "compiler/analysis/address_uses.hpp"
#include "compiler/analysis/held_pointers.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/thread_state.hpp"
#include "compiler/lower/global_writes.hpp"
#include "compiler/lower/inlining.hpp"
#include "compiler/lower/thread_locals.hpp"
#include "compiler/lower/variables.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

/// A variable of this size always travels in the argument block, and so does one that threads index if it has the
/// second.
constexpr std::uint64_t max_scalar_bytes = 32, max_indexed_bytes = 64;
/// Larger variables fill the block only to this size, which is what most Vulkan devices take as push constants.
constexpr std::uint64_t usual_block_bytes = 256;
/// The block never grows beyond this for a variable's bytes. It leaves room below the smallest device's limit of 4096.
constexpr std::uint64_t max_block_bytes = 2048;
constexpr std::uint64_t max_alignment_in_block = 16;

bool is_host_data(const GlobalVariable& variable) {
  return !host_symbol_of(variable).empty() && is_plain_data(variable);
}

void add_holders(Constant& constant, SetVector<GlobalVariable*>& holders) {
  for (User* user : constant.users()) {
    if (auto* holder = dyn_cast<GlobalVariable>(user)) {
      if (is_host_data(*holder)) holders.insert(holder);
    } else if (auto* outer = dyn_cast<Constant>(user)) {
      add_holders(*outer, holders);
    }
  }
}

/// Returns the variables whose values only the host has. Those include the constants that hold their addresses.
SetVector<GlobalVariable*> host_variables_in(Module& module) {
  SetVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals())
    if (variable.isDeclaration() && is_host_data(variable)) variables.insert(&variable);
  for (std::size_t i = 0; i < variables.size(); ++i) add_holders(*variables[i], variables);
  return variables;
}

struct Plan {
  GlobalVariable* variable;
  AddressUses uses;
  HostVariable described;
  SetVector<Use*> doubtful;
  StrayChecks stray_checks;
};

bool suits_block(const Plan& plan, const KernelInfo& info) {
  const std::uint64_t bytes = size_of_object(*plan.variable), block = info.argument_bytes + bytes;
  const bool has_pointers = !plan.described.pointers.empty();
  if (!plan.uses.is_only_offset ||
      plan.variable->getPointerAlignment(plan.variable->getDataLayout()) > max_alignment_in_block)
    return false;
  const bool is_indexed =
      any_of(plan.uses.reads, [](const AddressUses::Operand& read) { return read.offsets.stride != 0; });
  // A pointer in the block is a resource like any argument's, and so needs no support for stored pointers.
  if (has_pointers && (is_indexed || any_of(plan.uses.reads, [](const AddressUses::Operand& read) {
                         return !isa<LoadInst>(read.user());
                       })))
    return false;
  if (find_implicit_argument(info, ImplicitKind::host_value, host_symbol_of(*plan.variable)) != nullptr) return true;
  if (is_indexed && bytes > max_indexed_bytes) return false;
  return block <= (bytes <= max_scalar_bytes || has_pointers ? max_block_bytes : usual_block_bytes);
}

/// Makes speculative code fail before it follows a pointer that the launch found to lead out of the device's memory.
void check_strays(Function& entry, const Plan& plan, KernelInfo& info) {
  const std::string& symbol = plan.described.host_symbol;
  for (const auto [place, bits] : plan.stray_checks) {
    const std::uint64_t offset =
        implicit_argument(info, {ImplicitKind::host_strays, symbol, size_of_object(*plan.variable)});
    IRBuilder<> builder(place);
    Value* const strays = builder.CreateAnd(load_field(builder, entry.getArg(0), offset, builder.getInt64Ty()), bits);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(strays), place, true));
    builder.SetCurrentDebugLocation(place->getDebugLoc());
    emit(builder, Builtin::fail,
         {builder.CreateGlobalString("a pointer in the global variable '" + demangle(symbol) + "' was followed"),
          builder.CreateGlobalString("it leads to host memory; keep that data in a weft::buffer")});
  }
}

void bind(Function& entry, const Plan& plan, KernelInfo& info) {
  GlobalVariable& variable = *plan.variable;
  const ImplicitKind kind = suits_block(plan, info) ? ImplicitKind::host_value
                            : is_const(variable)    ? ImplicitKind::host_constant
                                                    : ImplicitKind::host_snapshot;
  const std::uint64_t bytes = size_of_object(variable);
  const Align alignment =
      kind == ImplicitKind::host_value ? variable.getPointerAlignment(entry.getDataLayout()) : Align(8);
  const std::uint64_t offset = implicit_argument(info, {kind, plan.described.host_symbol, bytes}, alignment);
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Value* address = address_in_kernel(builder, entry.getArg(0), kind, offset);
  if (kind != ImplicitKind::host_value && plan.doubtful.empty())
    address = emit(builder, Builtin::in_space, {address, builder.getInt32(static_cast<unsigned>(space::constant))});

  for (const AddressUses::Operand& read : plan.uses.reads) {
    auto* const load = dyn_cast<LoadInst>(&read.user());
    if (load == nullptr || getUnderlyingObject(load->getPointerOperand(), 0) != &variable) continue;
    load->setVolatile(false);
    load->setAtomic(AtomicOrdering::NotAtomic);
  }
  variable.replaceUsesWithIf(address, [&](const Use& use) {
    const auto* const user = dyn_cast<Instruction>(use.getUser());
    return user != nullptr && user->getFunction() == &entry;
  });
  for (Use* written : plan.doubtful) {
    builder.SetInsertPoint(cast<Instruction>(written->getUser()));
    fail_if_inside(builder, *written, address, bytes, plan.described.host_symbol);
  }
}

}  // namespace

void lower_globals(Function& entry, KernelInfo& info, HostVariables& listed) {
  Module& module = *entry.getParent();
  refuse_thread_locals(module);
  SetVector<GlobalVariable*> variables = host_variables_in(module);
  if (variables.empty()) return;
  expand_constant_expressions(entry);
  convertUsersOfConstantsToInstructions(to_vector_of<Constant*>(variables));

  const AddressTracer tracer(entry);
  std::vector<Plan> plans;
  std::vector<Violation> misuses;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    GlobalVariable& variable = *variables[i];
    if (none_of(variable.users(), IsaPred<Instruction>)) continue;
    AddressUses uses = tracer.uses_of(variable);
    if (std::optional<Violation> misuse = find_misuse(variable, uses, tracer)) misuses.push_back(std::move(*misuse));
    SetVector<GlobalVariable*> compared;
    StrayChecks stray_checks;
    HostVariable described = find_held_pointers(variable, uses, tracer, compared, stray_checks);
    described.guard = variable.getAttribute(initialiser_attribute).getValueAsString();
    // A pointer to such a constant will lead to the runtime's copy, so the kernel must not have one of its own.
    variables.insert_range(make_filter_range(compared, [](const GlobalVariable* each) { return is_host_data(*each); }));
    SetVector<Use*> doubtful = doubtful_writes(entry, uses, tracer.points_to());
    plans.push_back({&variable, std::move(uses), std::move(described), std::move(doubtful), std::move(stray_checks)});
  }
  for (const Violation& misuse : misuses) refuse_before(*misuse.instruction, misuse.message);

  // The smallest variables have the first claim on the block.
  std::ranges::sort(
      plans, {}, [](const Plan& plan) { return std::pair(size_of_object(*plan.variable), plan.variable->getName()); });
  const auto fixed = filter_to_vector(all<AllocaInst>(entry), std::mem_fn(&AllocaInst::isStaticAlloca));
  for (const Plan& plan : plans) {
    bind(entry, plan, info);
    check_strays(entry, plan, info);
    if (!plan.described.guard.empty() || !plan.described.pointers.empty()) listed.variables.push_back(plan.described);
  }
  // A check may have split the first block. Arrays of run-time size stay where they are.
  for (AllocaInst* variable : reverse(fixed)) variable->moveBefore(entry.front(), entry.front().begin());
  describe_argument_block(entry, info);
  // Constants that held the variables' addresses go first.
  auto left = variables.takeVector();
  for (bool erased = true; std::exchange(erased, false);) {
    erase_if(left, [&](GlobalVariable* variable) {
      variable->removeDeadConstantUsers();
      if (!variable->use_empty()) return false;
      variable->eraseFromParent();
      return erased = true;
    });
  }
}

void localise_errno(Function& entry) {
  const auto calls = filter_to_vector(all<CallInst>(entry),
                                      [](const CallInst* call) { return is_errno_location(callee_name(*call)); });
  if (calls.empty()) return;
  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  Type* const type = ArrayType::get(builder.getInt64Ty(), sizeof(ThreadState) / 8);
  Value* const variable = builder.CreateAlloca(type);
  builder.CreateStore(Constant::getNullValue(type), variable);
  for (CallInst* call : calls) replace(*call, variable);
}

Value* address_in_kernel(IRBuilderBase& builder, Value* arguments, ImplicitKind kind, std::uint64_t offset) {
  return kind == ImplicitKind::host_value ? builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), arguments, offset)
                                          : load_field(builder, arguments, offset, builder.getPtrTy());
}

}  // namespace weft::compiler
