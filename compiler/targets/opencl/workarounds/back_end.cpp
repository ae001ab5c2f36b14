#include "compiler/targets/opencl/workarounds/back_end.hpp"

#include "compiler/emit/machine.hpp"
#include "compiler/ir/kernel_module.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>

#include <mutex>

namespace weft::compiler {
namespace {

/// The back end's static `ModuleAnalysisInfo` is shared by all threads. It also never forgets the ids of a machine
/// function's blocks, and would give them to a later function at the same address.
struct StaticState {
  std::mutex mutex;
  DenseSet<const MachineFunction*> used_addresses;
  std::vector<std::unique_ptr<std::byte[]>> placeholders;  ///< keep the allocator from offering a used address again
};

class PassesWithFreshFunctions final : public legacy::PassManager {
 public:
  PassesWithFreshFunctions(Module& module, StaticState& state) : module_(module), state_(state) {}

  void add(Pass* pass) override {
    if (pass->getPassID() == &MachineModuleInfoWrapperPass::ID)
      for (Function* function : definitions_of(module_))
        create_at_new_address(static_cast<MachineModuleInfoWrapperPass*>(pass)->getMMI(), *function);
    legacy::PassManager::add(pass);
  }

 private:
  void create_at_new_address(MachineModuleInfo& functions, Function& function) {
    while (!state_.used_addresses.insert(&functions.getOrCreateMachineFunction(function)).second) {
      functions.deleteMachineFunctionFor(function);
      state_.placeholders.push_back(std::make_unique<std::byte[]>(sizeof(MachineFunction)));
    }
  }

  Module& module_;
  StaticState& state_;
};

}  // namespace

std::string run_spirv_back_end(Module& module, const std::string& triple) {
  // A target machine keeps the types and constants of its module, so it is not reused.
  Machine machine({.triple = triple, .optimises = false});
  machine.adopt(module);
  static StaticState state;
  const std::lock_guard lock(state.mutex);
  return machine.emit(module, CodeGenFileType::ObjectFile, std::make_unique<PassesWithFreshFunctions>(module, state));
}

}  // namespace weft::compiler
