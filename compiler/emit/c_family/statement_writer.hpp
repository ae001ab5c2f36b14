// What the printers of C and of WGSL share: indented lines, fresh names, braces, and which values need no name.
#pragma once

#include "compiler/emit/structured_form.hpp"

namespace weft::compiler {

class StatementWriter {
 public:
  virtual ~StatementWriter() = default;

 protected:
  virtual void print(const Statement& statement) = 0;

  std::string fresh(StringRef prefix) { return prefix.str() + utostr(counts_[prefix]++); }

  void line(const std::string& code) { text.append(depth_ * 2, ' ').append(code).push_back('\n'); }

  bool is_nested() const { return depth_ > 1; }

  void nest(const Sequence& sequence) {
    ++depth_;
    for (const Statement& statement : sequence) print(statement);
    --depth_;
  }

  /// Prints an `if` statement. `condition` is all that stands between the keyword and the brace.
  void write_if(const std::string& condition, const Statement& statement) {
    line("if " + condition + " {");
    nest(statement.body);
    if (!statement.otherwise.empty()) {
      line("} else {");
      nest(statement.otherwise);
    }
    line("}");
  }

  /// Whether the instruction is written out inside its one user.
  bool is_inlined(Instruction& instruction, const StructuredForm& form) {
    if (instruction.getType()->isPointerTy()) return true;
    if (!instruction.hasOneUse() || instruction.mayReadOrWriteMemory() || form.variables.contains(&instruction))
      return false;
    const Instruction* const user = instruction.user_back();
    // A comparison of floats may repeat its operands.
    if (user->getParent() != instruction.getParent() || isa<PHINode, FCmpInst>(user)) return false;
    unsigned size = 1;
    for (const Value* operand : instruction.operands()) size += sizes_.lookup(operand);
    if (size > max_expression_size && !isa<InsertElementInst>(instruction)) return false;
    sizes_[&instruction] = size;
    return true;
  }

  /// Whether `incoming` is a phi that is assigned before `merge`, so that its old value must be saved first.
  static bool is_assigned_earlier(const Value* incoming, const PHINode& merge) {
    const auto* const other = dyn_cast<PHINode>(incoming);
    return other != nullptr && other->getParent() == merge.getParent() && other->comesBefore(&merge);
  }

  std::string text;

 private:
  /// The most instructions that are printed as one expression. More would be hard to read.
  static constexpr unsigned max_expression_size = 6;

  StringMap<unsigned> counts_;
  DenseMap<const Value*, unsigned> sizes_;
  std::size_t depth_ = 1;
};

}  // namespace weft::compiler
