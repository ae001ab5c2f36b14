// One instruction as a WGSL expression.
#pragma once

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/webgpu/objects.hpp"

namespace weft::compiler {

/// Returns a type's name in WGSL, such as "u32" or "vec4f".
std::string wgsl_type(const Type* type);

/// Prints LLVM values. Integers are unsigned, and are converted where an operation is signed.
class WgslExpressions {
 public:
  explicit WgslExpressions(const WgslObjects& objects) : objects_(objects) {}

  /// From now on the value is printed as this identifier, and not as its expression.
  const std::string& name(const Value& value, std::string identifier) { return names_[&value] = std::move(identifier); }

  /// Prints the value so that any operator may stand next to it.
  std::string operand(const Value* value) const;
  /// The expression itself, even if the instruction has a name.
  std::string definition(const Instruction& instruction) const;

 private:
  std::string literal(const Constant& constant) const;
  /// WGSL computes operations on constants when it compiles, and then refuses to overflow or to divide by zero. This
  /// prints an operand so that it does not count as a constant, where that could happen.
  std::string operand_of(const Instruction& instruction, unsigned index) const;
  std::string vector(const Value& lanes) const;
  std::string arithmetic(const Instruction& operation) const;
  std::string comparison(const CmpInst& test) const;
  std::string conversion(const CastInst& cast) const;
  std::string builtin(Builtin builtin, const CallInst& call) const;
  std::string call(const CallInst& call) const;

  const WgslObjects& objects_;
  DenseMap<const Value*, std::string> names_;
};

}  // namespace weft::compiler
