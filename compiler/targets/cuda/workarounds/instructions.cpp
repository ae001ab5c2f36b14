#include "compiler/targets/cuda/workarounds/instructions.hpp"

#include <llvm/CodeGen/MachineInstrBuilder.h>

namespace weft::compiler {
namespace {

struct Spelling {
  StringLiteral opcode;
  const char* assembly;  ///< $0 is the result, and $1 and $2 are the operands
};

constexpr Spelling spellings[] = {
    // Negating -32768 gives 32768, where the result's sign is then extended. So does subtracting it from zero.
    {"NEG_S16", "mul.lo.s16 $0, $1, -1;"},
    {"SUB16rr", "mad.lo.s16 $0, $2, -1, $1;"},
    {"SUB16ri", "mad.lo.s16 $0, $2, -1, $1;"},
    {"SUB16ir", "mad.lo.s16 $0, $2, -1, $1;"},
    {"ABS_S16",
     "{ .reg .s32 weft_wide; cvt.s32.s16 weft_wide, $1; abs.s32 weft_wide, weft_wide; cvt.u16.u32 $0, weft_wide; }"},
    // In a loop, `high_half(x * 5) * 3` becomes a multiple of x's low half, unless a shift takes the half.
    {"I64toI32H_Sink", "{ .reg .b64 weft_high; shr.u64 weft_high, $1, 32; cvt.u32.u64 $0, weft_high; }"},
    {"I32toI16H_Sink", "{ .reg .b32 weft_high; shr.u32 weft_high, $1, 16; cvt.u16.u32 $0, weft_high; }"},
};

void insert_assembly(MachineBasicBlock& block, MachineBasicBlock::iterator place, const TargetInstrInfo& instructions,
                     const Twine& text, ArrayRef<MachineOperand> operands = {}) {
  const MachineInstrBuilder assembly = BuildMI(block, place, DebugLoc(), instructions.get(TargetOpcode::INLINEASM));
  assembly.addExternalSymbol(block.getParent()->createExternalSymbolName(text.str())).addImm(0);
  for (const MachineOperand& operand : operands) {
    using enum InlineAsm::Kind;
    assembly.addImm(InlineAsm::Flag(!operand.isReg() ? Imm : operand.isDef() ? RegDef : RegUse, 1)).add(operand);
  }
}

/// Passes each register that is wider than its store through an integer one. If floating-point arithmetic wrote the
/// register, ptxas would convert its value and not take its low bits.
///
///   before:  st.b32 [p], %rd1;
///   after:   { .reg .u64 t; mov.b64 t, %rd1; st.b32 [p], t; }
void guard_narrowing_store(MachineInstr& store, StringRef opcode, const TargetInstrInfo& instructions) {
  // The opcode is ST_i64 or STV_i64_v2. The values come first, then the order, scope, space and stored width.
  unsigned register_bits = 0, values = 1;
  if ((!opcode.consume_front("ST_i") && !opcode.consume_front("STV_i")) || opcode.consumeInteger(10, register_bits))
    return;
  if (opcode.consume_front("_v")) opcode.consumeInteger(10, values);
  const MutableArrayRef<MachineOperand> stored(store.operands_begin(), values);
  if (store.getOperand(values + 3).getImm() >= register_bits || none_of(stored, std::mem_fn(&MachineOperand::isReg)))
    return;

  MachineBasicBlock& block = *store.getParent();
  insert_assembly(block, store, instructions, "{");
  for (auto [index, value] : enumerate(stored)) {
    if (!value.isReg()) continue;
    const std::string name = "weft_bits" + utostr(index);
    insert_assembly(block, store, instructions, formatv(".reg .u{0} {1}; mov.b{0} {1}, $0;", register_bits, name),
                    value);
    value.ChangeToES(block.getParent()->createExternalSymbolName(name));
  }
  insert_assembly(block, std::next(MachineBasicBlock::iterator(store)), instructions, "}");
}

void respell(MachineInstr& instruction, const TargetInstrInfo& instructions) {
  const StringRef opcode = instructions.getName(instruction.getOpcode());
  const Spelling* const spelling = std::ranges::find(spellings, opcode, &Spelling::opcode);
  if (spelling == std::end(spellings)) return guard_narrowing_store(instruction, opcode, instructions);
  insert_assembly(*instruction.getParent(), instruction, instructions, spelling->assembly,
                  {instruction.operands_begin(), instruction.getNumExplicitOperands()});
  instruction.eraseFromParent();
}

}  // namespace

ArrayRef<MachineWorkaround> ptxas_workarounds() {
  static constexpr MachineWorkaround last{.pass = "NVPTX Assembly Printer", .goes_before = true, .apply = respell};
  return last;
}

}  // namespace weft::compiler
