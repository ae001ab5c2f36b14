#include "compiler/targets/opencl/workarounds/source.hpp"

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"

namespace weft::compiler {

bool loads_changing_buffer(Module& module) {
  SmallPtrSet<const Value*, 8> loaded, changing;
  for (Instruction& access : instructions(entry_of(module))) {
    if (address_of(access) == nullptr) continue;
    const Value* const object = location_of(access).object;
    if (object != nullptr && kind_of(*object) != ObjectKind::binding) continue;
    if (const auto* load = dyn_cast<LoadInst>(&access); load != nullptr && load->isSimple()) loaded.insert(object);
    if (!access.hasMetadata(LLVMContext::MD_invariant_load)) changing.insert(object);
  }
  return any_of(loaded, [&](const Value* object) { return changing.contains(object); });
}

}  // namespace weft::compiler
