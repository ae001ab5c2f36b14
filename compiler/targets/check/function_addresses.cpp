#include "compiler/targets/check/function_addresses.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/lower/host_addresses.hpp"
#include "compiler/targets/check/hooks.hpp"
#include "contract/programs/check.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

bool is_received(const KernelInfo& info, StringRef symbol) {
  return info.is_exported || find_implicit_argument(info, ImplicitKind::host_address, symbol) != nullptr ||
         is_contained(info.tabled_addresses, symbol);
}

Value* host_address_of(IRBuilderBase& builder, const GlobalVariable& marker, const KernelInfo& info) {
  Value* const arguments =
      load_field(builder, running_thread(builder), offsetof(image::CheckThread, arguments), builder.getPtrTy());
  return load_host_address(builder, arguments, info, *marked_address(marker));
}

/// Makes each use of a loaded address see the host's address, if the loaded one is that of one of `markers`.
void translate(Instruction& loaded, ArrayRef<GlobalVariable*> markers, const KernelInfo& info) {
  const SmallVector<Use*> uses = filter_to_vector(make_pointer_range(loaded.uses()), [](const Use* use) {
    return !isa<GetElementPtrInst, LoadInst>(use->getUser());
  });
  if (uses.empty()) return;
  IRBuilder<> builder(loaded.getNextNode());
  Value* value = &loaded;
  for (GlobalVariable* marker : markers)
    value = builder.CreateSelect(
        builder.CreateICmpEQ(&loaded, builder.CreateBitOrPointerCast(marker, loaded.getType())),
        builder.CreateBitOrPointerCast(host_address_of(builder, *marker, info), loaded.getType()), value);
  for (Use* use : uses) *use = value;
}

}  // namespace

void bind_function_addresses(Module& module, const KernelInfo& info) {
  SmallVector<Instruction*> loaded;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      // A pointer to a member function is loaded as a pair of integers.
      if ((isa<LoadInst>(instruction) && instruction.getType()->isPointerTy()) ||
          (isa<ExtractValueInst>(instruction) && instruction.getType()->isIntegerTy(64)))
        loaded.push_back(&instruction);

  SmallVector<GlobalVariable*> in_tables;
  for (GlobalVariable& marker : module.globals()) {
    if (!marked_address(marker)) continue;
    marker.setInitializer(Constant::getNullValue(marker.getValueType()));
    marker.setLinkage(GlobalValue::InternalLinkage);
    if (!is_received(info, marked_address(marker)->symbol)) continue;
    convertUsersOfConstantsToInstructions({&marker});
    DenseMap<Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(marker.uses())) {
      auto* const user = dyn_cast<Instruction>(use.getUser());
      if (user == nullptr) continue;
      BasicBlock& start = user->getFunction()->front();
      IRBuilder<> builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
      Value*& address = addresses[user->getFunction()];
      if (address == nullptr) address = host_address_of(builder, marker, info);
      use = address;
    }
    if (marker.isConstantUsed()) in_tables.push_back(&marker);
  }
  if (in_tables.empty()) return;
  for (Instruction* value : loaded) translate(*value, in_tables, info);
}

}  // namespace weft::compiler
