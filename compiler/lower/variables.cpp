#include "compiler/lower/variables.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/shared_memory.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

void add_variable(ProgramVariable variable, KernelInfo& info) {
  if (any_of(info.variables, [&](const ProgramVariable& known) { return known.host_symbol == variable.host_symbol; }))
    return;
  if (!variable.is_shared) {
    variable.slot = alignTo(info.argument_bytes, 8);
    info.argument_bytes = variable.slot + 8;
    info.argument_alignment = std::max<std::uint64_t>(info.argument_alignment, 8);
  }
  info.variables.push_back(std::move(variable));
}

/// Returns the module's copy of a host variable, or null if the kernel no longer uses it.
GlobalVariable* copy_of(Module& module, StringRef host_symbol) {
  const auto found =
      find_if(module.globals(), [&](const GlobalVariable& each) { return host_symbol_of(each) == host_symbol; });
  return found != module.global_end() ? &*found : nullptr;
}

}  // namespace

StringRef host_symbol_of(const Value& value) {
  const auto* const global = dyn_cast<GlobalVariable>(&value);
  return global != nullptr ? global->getAttribute(host_symbol_attribute).getValueAsString() : "";
}

void find_variables(Function& entry, const EscapingConstants& escaping, KernelInfo& info) {
  const DataLayout& layout = entry.getDataLayout();
  for (CallInst* builtin : calls_of(entry, Builtin::variable)) {
    Value* const address = builtin->getArgOperand(0);
    const auto where = static_cast<space>(constant_argument(*builtin, 4));
    SmallVector<const Value*> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    if (!all_of(objects, [&](const Value* object) {
          return !host_symbol_of(*object).empty() && size_of_object(*object) == constant_argument(*builtin, 1);
        })) {
      refuse(*builtin,
             "a global_variable, constant_variable or shared_variable must be a variable of its own with static "
             "storage, which the kernel names; it cannot be captured, passed in, or part of another object");
      continue;
    }
    for (const Value* object : objects)
      add_variable({host_symbol_of(*object).str(), constant_argument(*builtin, 2), constant_argument(*builtin, 3),
                    where == space::shared},
                   info);
    IRBuilder<> builder(builtin);
    replace(*builtin, where == space::constant ? emit(builder, Builtin::in_space, {address, builtin->getArgOperand(4)})
                                               : address);
  }
  for (const std::string& symbol : escaping.host_symbols) {
    const GlobalVariable& constant = *copy_of(*entry.getParent(), symbol);
    add_variable({symbol, size_of_object(constant), constant.getPointerAlignment(layout).value()}, info);
  }
}

void bind_variables(Function& entry, const KernelInfo& info) {
  bind_variables_through(*entry.getParent(), info, [&](IRBuilderBase& /*builder*/) { return entry.getArg(0); });
}

void bind_variables_through(Module& module, const KernelInfo& info, function_ref<Value*(IRBuilderBase&)> arguments) {
  for (const ProgramVariable& variable : info.variables) {
    GlobalVariable* const copy = copy_of(module, variable.host_symbol);
    if (copy == nullptr) continue;
    if (variable.is_shared) {
      copy->replaceAllUsesWith(create_shared(*copy->getParent(), variable.bytes, Align(variable.alignment), false));
      continue;
    }
    convertUsersOfConstantsToInstructions({copy});
    DenseMap<Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(copy->uses())) {
      auto* const user = dyn_cast<Instruction>(use.getUser());
      if (user == nullptr) continue;
      Value*& address = addresses[user->getFunction()];
      if (address == nullptr) {
        IRBuilder<> builder(&user->getFunction()->front(), user->getFunction()->front().getFirstNonPHIOrDbgOrAlloca());
        address = load_field(builder, arguments(builder), variable.slot, builder.getPtrTy());
      }
      use = address;
    }
  }
}

}  // namespace weft::compiler
