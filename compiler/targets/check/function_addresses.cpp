#include "compiler/targets/check/function_addresses.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/lower/host_addresses.hpp"
#include "compiler/targets/check/hooks.hpp"
#include "contract/programs/check.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

Value* host_address_of(IRBuilderBase& builder, const GlobalVariable& marker, const KernelInfo& info) {
  Value* const arguments =
      load_field(builder, running_thread(builder), offsetof(image::CheckThread, arguments), builder.getPtrTy());
  return load_host_address(builder, arguments, info, *marked_address(marker));
}

}  // namespace

bool is_received_marker(const GlobalVariable& variable, const KernelInfo& info) {
  const std::optional<HostAddress> address = marked_address(variable);
  return address &&
         (info.is_exported || find_implicit_argument(info, ImplicitKind::host_address, address->symbol) != nullptr ||
          is_contained(info.tabled_addresses, address->symbol));
}

void bind_function_addresses(Module& module, const KernelInfo& info) {
  for (GlobalVariable& marker : module.globals()) {
    if (!marked_address(marker)) continue;
    marker.setInitializer(Constant::getNullValue(marker.getValueType()));
    marker.setLinkage(GlobalValue::InternalLinkage);
    if (!is_received_marker(marker, info)) continue;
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
  }
}

}  // namespace weft::compiler
