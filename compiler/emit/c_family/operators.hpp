// The operators and numbers that C and WGSL spell alike.
#pragma once

#include "compiler/llvm.hpp"

#include <charconv>

namespace weft::compiler {

/// Returns the operator of a binary instruction.
inline StringRef operator_of(unsigned opcode, bool is_bool) {
  switch (opcode) {
    case Instruction::Add:
    case Instruction::FAdd: return "+";
    case Instruction::Sub:
    case Instruction::FSub: return "-";
    case Instruction::Mul:
    case Instruction::FMul: return "*";
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::FDiv: return "/";
    case Instruction::URem:
    case Instruction::SRem: return "%";
    case Instruction::Shl: return "<<";
    case Instruction::LShr:
    case Instruction::AShr: return ">>";
    case Instruction::And: return is_bool ? "&&" : "&";
    case Instruction::Or: return is_bool ? "||" : "|";
    default: return is_bool ? "!=" : "^";
  }
}

/// Returns the operator of an ordered or integer predicate.
inline StringRef operator_of(CmpInst::Predicate predicate) {
  return StringSwitch<StringRef>(CmpInst::getPredicateName(predicate).take_back(2))
      .Case("eq", "==")
      .Case("ne", "!=")
      .Case("gt", ">")
      .Case("ge", ">=")
      .Case("lt", "<")
      .Case("le", "<=");
}

/// The shortest digits that read back as the same number.
template <class Real> std::string shortest_decimal(Real value) {
  char digits[32];
  std::string text(digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace weft::compiler
