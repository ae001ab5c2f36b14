#include "compiler/lower/random_seed.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"

namespace weft::compiler {

void bind_random_seed(Function& entry, KernelInfo& info) {
  const Function* const seed = entry.getParent()->getFunction(random_seed_name);
  if (seed == nullptr || seed->use_empty()) return;
  implicit_argument(info, {ImplicitKind::random_seed});
  load_random_seed(*entry.getParent(), info, [&](IRBuilderBase& /*builder*/) { return entry.getArg(0); });
}

void load_random_seed(Module& module, const KernelInfo& info, function_ref<Value*(IRBuilderBase&)> arguments) {
  Function* const seed = module.getFunction(random_seed_name);
  if (seed == nullptr) return;
  const ImplicitArgument* const argument = find_implicit_argument(info, ImplicitKind::random_seed);
  for (User* user : make_early_inc_range(seed->users())) {
    IRBuilder<> builder(cast<Instruction>(user));
    replace(*cast<Instruction>(user), argument != nullptr
                                          ? load_field(builder, arguments(builder), argument->offset, user->getType())
                                          : builder.getInt64(0));
  }
  seed->eraseFromParent();
}

}  // namespace weft::compiler
