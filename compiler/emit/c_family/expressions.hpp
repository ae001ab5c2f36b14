// One instruction as a C expression.
#pragma once

#include "compiler/emit/c_family/printer.hpp"

namespace weft::compiler {

/// Prints LLVM values as C expressions. Integers are unsigned, so that they wrap, and are cast where an operation is
/// signed.
class ExpressionPrinter {
 public:
  ExpressionPrinter(const Dialect& dialect, Names names, StringRef extra_arguments)
      : dialect_(dialect), names_(std::move(names)), extra_arguments_(extra_arguments) {}

  /// From now on the value is printed as this identifier, and not as its expression.
  const std::string& name(const Value& value, std::string identifier) { return names_[&value] = std::move(identifier); }

  std::string of(const Value* value) const { return print(*value).text; }
  /// Prints the value as an operand: in parentheses, unless it binds as tightly as a cast.
  std::string operand(const Value* value) const;
  /// The expression itself, even if the instruction has a name.
  std::string definition(const Instruction& instruction) const { return compute(instruction).text; }

 private:
  struct Expression {
    std::string text;
    bool is_compound = false;
  };

  Expression print(const Value& value) const;
  Expression compute(const Instruction& instruction) const;
  Expression literal(const Constant& constant) const;
  Expression arithmetic(const Instruction& operation) const;
  Expression comparison(const CmpInst& test) const;
  Expression conversion(const CastInst& cast) const;
  Expression call(const CallInst& call) const;
  Expression access(const Instruction& access) const;
  Expression vector(const Value& lanes) const;
  std::string with_sign(const Value* value) const;

  const Dialect& dialect_;
  Names names_;
  StringRef extra_arguments_;
};

}  // namespace weft::compiler
