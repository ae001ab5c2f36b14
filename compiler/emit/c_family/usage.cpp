#include "compiler/emit/c_family/usage.hpp"

#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"

namespace weft::compiler {

MapVector<Value*, Usage> global_objects(Module& module) {
  MapVector<Value*, Usage> objects;
  for (Function* function : definitions_of(module)) {
    for (Instruction& access : instructions(*function)) {
      if (address_of(access) == nullptr || isa_and_present<AllocaInst>(location_of(access).object)) continue;
      Usage& usage = objects[location_of(access).object];
      usage.written |= !isa<LoadInst>(access) || access.isAtomic() || access.isVolatile();
      usage.indexed |= !isa<Constant>(location_of(access).offset);
      usage.invariant &= access.hasMetadata(LLVMContext::MD_invariant_load);
    }
  }
  return objects;
}

}  // namespace weft::compiler
