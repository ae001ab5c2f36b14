#include "compiler/targets/cuda/workarounds/instructions.hpp"

namespace weft::compiler {
namespace {

std::string respell(StringRef line) {
  const StringRef opcode = line.ltrim().take_until(isSpace);
  SmallVector<StringRef> operands;
  SplitString(line.ltrim().drop_front(opcode.size()), operands, "{}, \t;");
  // A user's assembly may have several statements in a line.
  if (line.count(';') != 1 || !line.ends_with(";") || operands.size() < 2) return line.str();

  // Negating -32768 gives 32768, where the result's sign is then extended. So does subtracting it from zero.
  if (opcode == "neg.s16") return formatv("\tmul.lo.s16 {0}, {1}, -1;", operands[0], operands[1]);
  if (opcode == "sub.s16") return formatv("\tmad.lo.s16 {0}, {2}, -1, {1};", operands[0], operands[1], operands.back());
  if (opcode == "abs.s16")
    return formatv("\t{{ .reg .s32 {2}; cvt.s32.s16 {2}, {1}; abs.s32 {2}, {2}; cvt.u16.u32 {0}, {2}; }", operands[0],
                   operands[1], "weft_wide");

  // In a loop, `high_half(x * 5) * 3` becomes a multiple of x's low half, unless a shift takes the half.
  if ((opcode == "mov.b64" || opcode == "mov.b32") && operands.size() == 3 && operands[0] == "_") {
    const unsigned bits = opcode == "mov.b64" ? 64 : 32;
    return formatv("\t{{ .reg .b{0} {4}; shr.u{0} {4}, {3}, {1}; cvt.u{1}.u{0} {2}, {4}; }", bits, bits / 2,
                   operands[1], operands[2], "weft_high");
  }
  return line.str();
}

}  // namespace

std::string respell_miscompiled_instructions(StringRef ptx) {
  SmallVector<StringRef> lines;
  ptx.split(lines, '\n');
  return join(map_to_vector(lines, respell), "\n");
}

}  // namespace weft::compiler
