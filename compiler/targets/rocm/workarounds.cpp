#include "compiler/targets/rocm/workarounds.hpp"

#include "compiler/ir/atomic_orders.hpp"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

/// LLVM does not install the header that numbers AMDGPU's instructions.
unsigned opcode_named(StringRef name, const TargetInstrInfo& instructions) {
  return *find_if(seq(instructions.getNumOpcodes()), [&](unsigned each) { return instructions.getName(each) == name; });
}

/// Maps the opcode of each soft `S_WAIT*`, which the back end may drop, to the form that it must keep.
DenseMap<unsigned, unsigned> find_hard_waits(const TargetInstrInfo& instructions) {
  StringMap<unsigned> waits;
  for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); ++opcode)
    if (const StringRef name = instructions.getName(opcode); name.starts_with("S_WAIT")) waits[name] = opcode;
  DenseMap<unsigned, unsigned> hard;
  for (const auto& [name, opcode] : waits) {
    // No kernel samples an image or traces a ray.
    if (name.ends_with("_soft") && !name.contains("SAMPLE") && !name.contains("BVH"))
      hard[opcode] = waits.at(name.rsplit('_').first);
  }
  return hard;
}

/// The back end drops a wait that orders accesses if nothing is pending when it first comes to it. In a loop, that is
/// before it has seen the stores of the previous iteration:
///
///   loop:  (no s_waitcnt)  s_barrier;  ds_read ...;  ds_write ...;  s_branch loop
void keep_wait(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  static const DenseMap<unsigned, unsigned> hard_waits = find_hard_waits(instructions);
  if (const auto hard = hard_waits.find(instruction.getOpcode()); hard != hard_waits.end())
    instruction.setDesc(instructions.get(hard->second));
}

/// Gives the instruction's result one more user, which emits no code.
void add_user(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  BuildMI(*instruction.getParent(), std::next(instruction.getIterator()), DebugLoc(),
          instructions.get(TargetOpcode::KILL))
      .addReg(instruction.getOperand(0).getReg());
}

/// Keeps the peephole pass from breaking a pair of tests `(x & 1) != 0` and `(x & 1) == 0`. It lets the first use the
/// AND's condition code. The second is then the AND's only user, so the pass inverts that code, and with it the first
/// test. One more user prevents that.
void keep_shared_bit_test(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  if (!is_contained({"S_AND_B32", "S_AND_B64"}, instructions.getName(instruction.getOpcode()))) return;
  const Register result = instruction.getOperand(0).getReg();
  if (result.isVirtual() && !instruction.getMF()->getRegInfo().hasOneNonDBGUse(result))
    add_user(instruction, instructions);
}

/// An indexed read of a register has no sub-word form, but the back end gives it one if its only user is a shift.
void keep_indexed_read_whole(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  if (instructions.getName(instruction.getOpcode()).starts_with("V_MOVRELS_B32")) add_user(instruction, instructions);
}

/// On CDNA an instruction may read one scalar register. A select of half a word gets a second beside its mask.
void legalise_sub_word_select(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  StringRef complaint;
  if (instructions.getName(instruction.getOpcode()) != "V_CNDMASK_B32_sdwa" ||
      instructions.verifyInstruction(instruction, complaint))
    return;
  MachineRegisterInfo& registers = instruction.getMF()->getRegInfo();
  for (MachineOperand& source : instruction.explicit_uses()) {
    if (!source.isReg()) continue;
    const Register in_vector = registers.cloneVirtualRegister(instruction.getOperand(0).getReg());
    BuildMI(*instruction.getParent(), instruction, DebugLoc(), instructions.get(TargetOpcode::COPY), in_vector)
        .add(source);
    source.setReg(in_vector);
    source.setSubReg(0);
  }
}

/// The back end adds a variable's offset in the frame to the constant beside it, which changes the carry:
///
///   s_add_u32 low, variable, -1;  s_addc_u32 high, base, -1   becomes   s_add_u32 low, 0, offset - 1;  s_addc_u32 ...
void keep_carry_of_frame_address(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  const StringRef name = instructions.getName(instruction.getOpcode());
  const bool is_scalar = name == "S_ADD_U32";
  if (!is_scalar && !name.starts_with("V_ADD_CO_U32")) return;
  MachineRegisterInfo& registers = instruction.getMF()->getRegInfo();
  for (MachineOperand& source : instruction.explicit_uses()) {
    if (!source.isFI()) continue;
    const Register address = registers.cloneVirtualRegister(instruction.getOperand(0).getReg());
    const unsigned move = opcode_named(is_scalar ? "S_MOV_B32" : "V_MOV_B32_e32", instructions);
    BuildMI(*instruction.getParent(), instruction, DebugLoc(), instructions.get(move), address).add(source);
    source.ChangeToRegister(address, false);
  }
}

/// The sum of a constant and the address of the frame's first variable becomes a `COPY` of that constant, on which
/// later passes crash.
void move_copied_constant(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  if (instruction.isCopy() && instruction.getOperand(1).isImm())
    instruction.setDesc(instructions.get(opcode_named("S_MOV_B32", instructions)));
}

constexpr MachineWorkaround workarounds[] = {
    {.pass = "Peephole Optimizations", .goes_before = true, .apply = keep_shared_bit_test},
    {.pass = "SI Fold Operands", .goes_before = false, .apply = legalise_sub_word_select},
    {.pass = "SI Peephole SDWA", .goes_before = true, .apply = keep_indexed_read_whole},
    {.pass = "Detect Dead Lanes", .goes_before = true, .apply = keep_carry_of_frame_address},
    {.pass = "Prologue/Epilogue Insertion & Frame Finalization", .goes_before = false, .apply = move_copied_constant},
    {.pass = "SI Memory Legalizer", .goes_before = false, .apply = keep_wait}};

}  // namespace

void keep_later_loads_coherent(Function& entry) {
  for (Instruction* acquire : all<Instruction>(entry)) {
    if (!acquire->isAtomic() || getAtomicSyncScopeID(acquire) == SyncScope::SingleThread || isa<StoreInst>(acquire) ||
        !isAcquireOrStronger(order_of(*acquire)))
      continue;
    IRBuilder<> builder(acquire->getNextNode());
    builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "", "~{memory}", true))
        ->setDoesNotThrow();
  }
}

ArrayRef<MachineWorkaround> amdgpu_workarounds() { return workarounds; }

}  // namespace weft::compiler
