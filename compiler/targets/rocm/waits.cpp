#include "compiler/targets/rocm/waits.hpp"

#include "compiler/llvm.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace weft::compiler {
namespace {

/// From each wait that may be dropped to the same that may not. LLVM installs no header with their numbers.
DenseMap<unsigned, unsigned> find_firm_waits(const TargetInstrInfo& instructions) {
  StringMap<unsigned> waits;
  for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); ++opcode)
    if (const StringRef name = instructions.getName(opcode); name.starts_with("S_WAIT")) waits[name] = opcode;
  DenseMap<unsigned, unsigned> firm;
  for (const auto& [name, opcode] : waits) {
    // No kernel samples an image or traces a ray.
    if (name.ends_with("_soft") && !name.contains("SAMPLE") && !name.contains("BVH"))
      firm[opcode] = waits.at(name.rsplit('_').first);
  }
  return firm;
}

class KeepWaits final : public MachineFunctionPass {
 public:
  KeepWaits() : MachineFunctionPass(identity) {}

  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction& function) override {
    const TargetInstrInfo& instructions = *function.getSubtarget().getInstrInfo();
    static const DenseMap<unsigned, unsigned> firm_waits = find_firm_waits(instructions);
    for (MachineBasicBlock& block : function)
      for (MachineInstr& instruction : block.instrs())
        if (const auto firm = firm_waits.find(instruction.getOpcode()); firm != firm_waits.end())
          instruction.setDesc(instructions.get(firm->second));
    return true;
  }

 private:
  static inline char identity = 0;
};

}  // namespace

void PassesKeepingWaits::add(Pass* pass) {
  const bool makes_waits = pass->getPassName() == "SI Memory Legalizer";
  legacy::PassManager::add(pass);
  if (makes_waits) legacy::PassManager::add(new KeepWaits);
  added_ |= makes_waits;
}

}  // namespace weft::compiler
