#include "compiler/targets/opencl/spirv/spirv.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/targets/opencl/spirv/calls.hpp"
#include "compiler/targets/opencl/spirv/instructions.hpp"
#include "compiler/targets/opencl/spirv/interface.hpp"
#include "compiler/targets/opencl/workarounds/back_end.hpp"
#include "compiler/targets/opencl/workarounds/spirv.hpp"

#include <llvm/IR/DebugInfo.h>

namespace weft::compiler {
namespace {

/// The back end's time grows faster than a kernel does, and would reach minutes for the largest.
constexpr unsigned max_instructions = 20'000;

/// Removes all that the back end would otherwise write into the module, and that no driver needs.
void strip(Module& module) {
  for (Function& function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
  for (NamedMDNode& node : make_early_inc_range(module.named_metadata())) node.eraseFromParent();
}

bool has_subgroup_operations(Function& entry) {
  return any_of(instructions(entry), [](const Instruction& each) {
    return is_contained({Builtin::subgroup_lane, Builtin::shuffle, Builtin::ballot, Builtin::subgroup_barrier},
                        builtin_of(each));
  });
}

}  // namespace

void add_spirv(image::OpenClProgram& program, Module& module, const image::Variant& variant,
               ArrayRef<KernelParameter> parameters) {
  if (module.getInstructionCount() > max_instructions) return;
  program.has_subgroup_operations = has_subgroup_operations(entry_of(module));
  for (Function* function : definitions_of(module)) {
    stripDebugInfo(*function);
    gather_allocas(*function);
    remove_undefined_values(*function);
    vary_independent_loops(*function);
  }
  make_spirv_kernel(module, variant, parameters);
  for (Function* function : definitions_of(module)) select_spirv_instructions(*function, parameters);
  strip(module);
  program.settings = settings_read_by(module);
  program.spirv = run_spirv_back_end(
      module, program.has_subgroup_operations ? "spirv64v1.3-unknown-unknown" : "spirv64v1.2-unknown-unknown");
}

}  // namespace weft::compiler
