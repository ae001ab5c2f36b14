#include "compiler/targets/cuda/instructions.hpp"

namespace weft::compiler {
namespace {

/// 0 for an operand that is not one of LLVM's data registers.
unsigned register_bits(StringRef operand) {
  return StringSwitch<unsigned>(operand.rtrim("0123456789")).Case("%rs", 16).Case("%r", 32).Case("%rd", 64).Default(0);
}

std::string rewrite(StringRef line) {
  const StringRef opcode = line.ltrim().take_until(isSpace);
  unsigned stored_bits = 0;
  if (!opcode.starts_with("st.") || opcode.rsplit('.').second.drop_front().getAsInteger(10, stored_bits))
    return line.str();

  const auto [destination, source] = line.split("],");
  SmallVector<StringRef> operands;
  SplitString(source, operands, "{}, \t;");
  std::string copies;
  SmallVector<std::string> stored;
  for (const StringRef operand : operands) {
    const unsigned bits = register_bits(operand);
    stored.push_back(bits > stored_bits ? "weft_bits" + utostr(stored.size()) : operand.str());
    if (bits > stored_bits) copies += formatv(".reg .u{0} {1}; mov.b{0} {1}, {2}; ", bits, stored.back(), operand);
  }
  if (copies.empty()) return line.str();
  return formatv("\t{{ {0}{1}], {2}; }", copies, destination.ltrim(),
                 stored.size() == 1 ? stored[0] : "{" + join(stored, ", ") + "}");
}

}  // namespace

std::string guard_narrowing_stores(StringRef ptx) {
  SmallVector<StringRef> lines;
  ptx.split(lines, '\n');
  return join(map_to_vector(lines, rewrite), "\n");
}

}  // namespace weft::compiler
