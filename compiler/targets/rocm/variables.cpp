#include "compiler/ir/builtins.hpp"
#include "compiler/targets/rocm/instructions.hpp"

#include <llvm/Support/AMDGPUAddrSpace.h>

namespace weft::compiler {
namespace {

void make_private(AllocaInst& variable) {
  IRBuilder<> builder(&variable);
  AllocaInst* const placed =
      builder.CreateAlloca(variable.getAllocatedType(), AMDGPUAS::PRIVATE_ADDRESS, variable.getArraySize());
  placed->setAlignment(variable.getAlign());
  // Lifetime markers must name the variable itself, and not a cast of it.
  for (User* user : make_early_inc_range(variable.users())) {
    auto* const lifetime = dyn_cast<LifetimeIntrinsic>(user);
    if (lifetime == nullptr) continue;
    IRBuilder<>(lifetime).CreateIntrinsic(lifetime->getIntrinsicID(), {placed->getType()}, {placed});
    lifetime->eraseFromParent();
  }
  replace(variable, builder.CreateAddrSpaceCast(placed, variable.getType()));
}

void make_constant(GlobalVariable& table) {
  auto* const placed =
      new GlobalVariable(*table.getParent(), table.getValueType(), true, table.getLinkage(), table.getInitializer(), "",
                         &table, GlobalValue::NotThreadLocal, AMDGPUAS::CONSTANT_ADDRESS);
  placed->copyAttributesFrom(&table);
  placed->takeName(&table);
  table.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(placed, table.getType()));
  table.eraseFromParent();
}

/// LLVM infers no space for a volatile access, and a generic one waits for both kinds of memory.
void address_shared_memory_directly(Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access) || !access.isVolatile()) return;
  Use& address = access.getOperandUse(isa<StoreInst>(access) ? 1 : 0);
  const auto* const variable = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
  if (variable != nullptr && variable->getAddressSpace() == shared_space)
    address = IRBuilder<>(&access).CreateAddrSpaceCast(address, variable->getType());
}

}  // namespace

void place_variables(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.getAddressSpace() == generic_space && variable.hasInitializer()) make_constant(variable);
  for (Function& function : module) {
    for (AllocaInst* variable : all<AllocaInst>(function))
      if (variable->getAddressSpace() == generic_space) make_private(*variable);
    gather_allocas(function);
    for (Instruction* access : all<Instruction>(function)) address_shared_memory_directly(*access);
  }
}

}  // namespace weft::compiler
