#include "compiler/passes/variables.hpp"

#include "compiler/passes/markers.hpp"
#include "compiler/passes/shared_memory.hpp"

#include <weft/kernel/pointer.hpp>

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

std::uint64_t add_slot(std::uint64_t& argument_bytes) {
  argument_bytes = alignTo(argument_bytes, 8) + 8;
  return argument_bytes - 8;
}

}  // namespace

std::vector<ProgramVariable> find_variables(Function& entry, const Importer& importer, std::uint64_t& argument_bytes) {
  std::vector<ProgramVariable> found;
  for (CallInst* marker : calls_of(entry, Marker::variable)) {
    Value* const address = marker->getArgOperand(0);
    const auto where = static_cast<space>(constant_argument(*marker, 4));
    SmallVector<const Value*> objects;
    getUnderlyingObjects(address, objects, nullptr, 0);
    const auto on_host = map_to_vector(objects, [&](const Value* object) { return importer.source_of(*object); });
    if (!all_of(on_host, [&](const GlobalVariable* variable) {
          return variable != nullptr && !variable->isThreadLocal() &&
                 entry.getDataLayout().getTypeAllocSize(variable->getValueType()) == constant_argument(*marker, 1);
        })) {
      refuse(*marker,
             "a global_variable, constant_variable or shared_variable must be a variable of its own with static "
             "storage, which the kernel names; it cannot be captured, passed in, or part of another object");
      continue;
    }
    for (GlobalVariable* variable : on_host) {
      if (any_of(found, [&](const ProgramVariable& known) { return known.on_host == variable; })) continue;
      found.push_back({variable, constant_argument(*marker, 2), Align(constant_argument(*marker, 3)), std::nullopt});
      if (where != space::shared) found.back().slot = add_slot(argument_bytes);
    }
    IRBuilder<> builder(marker);
    replace(*marker,
            where == space::constant ? emit(builder, Marker::in_space, {address, marker->getArgOperand(4)}) : address);
  }
  return found;
}

ProgramVariable as_variable(GlobalVariable& constant, std::uint64_t& argument_bytes) {
  const DataLayout& layout = constant.getDataLayout();
  return {&constant, layout.getTypeAllocSize(constant.getValueType()), constant.getPointerAlignment(layout),
          add_slot(argument_bytes)};
}

void bind_variables(ArrayRef<ProgramVariable> variables, const Importer& importer,
                    function_ref<Value*(IRBuilderBase&)> arguments) {
  for (const ProgramVariable& variable : variables) {
    GlobalVariable* const copy = importer.copy_of(*variable.on_host);
    if (copy == nullptr) continue;
    if (!variable.slot) {
      copy->replaceAllUsesWith(create_shared(*copy->getParent(), variable.bytes, variable.alignment, false));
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
        address = load_field(builder, arguments(builder), *variable.slot, builder.getPtrTy());
      }
      use = address;
    }
  }
}

}  // namespace weft::compiler
