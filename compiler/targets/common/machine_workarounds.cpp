#include "compiler/targets/common/machine_workarounds.hpp"

#include "compiler/emit/machine.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

namespace weft::compiler {
namespace {

class WorkaroundPass final : public MachineFunctionPass {
 public:
  explicit WorkaroundPass(const MachineWorkaround& workaround)
      : MachineFunctionPass(identity), workaround_(workaround) {}

  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction& function) override {
    for (MachineBasicBlock& block : function)
      for (MachineInstr& instruction : make_early_inc_range(block.instrs()))
        workaround_.apply(instruction, *function.getSubtarget().getInstrInfo());
    return true;
  }

 private:
  static inline char identity = 0;
  const MachineWorkaround& workaround_;
};

class PassesWithWorkarounds final : public legacy::PassManager {
 public:
  PassesWithWorkarounds(ArrayRef<MachineWorkaround> workarounds, StringSet<>& placed)
      : workarounds_(workarounds), placed_(placed) {}

  void add(Pass* pass) override {
    const auto* const workaround = std::ranges::find(workarounds_, pass->getPassName(), &MachineWorkaround::pass);
    if (workaround == workarounds_.end()) return legacy::PassManager::add(pass);
    Pass* const extra = new WorkaroundPass(*workaround);
    legacy::PassManager::add(workaround->goes_before ? extra : pass);
    legacy::PassManager::add(workaround->goes_before ? pass : extra);
    placed_.insert(workaround->pass);
  }

 private:
  ArrayRef<MachineWorkaround> workarounds_;
  StringSet<>& placed_;
};

}  // namespace

Expected<std::string> emit_with_workarounds(Module& module, CodeGenFileType kind,
                                            ArrayRef<MachineWorkaround> workarounds) {
  StringSet<> placed;
  std::string code =
      Machine::of(module).emit(module, kind, std::make_unique<PassesWithWorkarounds>(workarounds, placed));
  if (placed.size() != workarounds.size())
    return createStringError("this LLVM's back end lacks a pass that a workaround needs; use LLVM 22");
  return code;
}

}  // namespace weft::compiler
