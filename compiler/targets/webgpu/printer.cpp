#include "compiler/targets/webgpu/printer.hpp"

#include "compiler/emit/c_family/statement_writer.hpp"
#include "compiler/emit/structured_form.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/webgpu/expressions.hpp"
#include "compiler/targets/webgpu/uniformity.hpp"

namespace weft::compiler {
namespace {

using Kind = Statement::Kind;

/// Finds the values that are used outside the braces that define them, and so cannot be a `let`.
class ScopeChecker {
 public:
  explicit ScopeChecker(StructuredForm& form) : variables_(form.variables) { visit(form.body); }

 private:
  void use(Value* value) {
    auto* const definition = dyn_cast_if_present<Instruction>(value);
    if (definition != nullptr && !definition->getType()->isPointerTy() && !in_scope_.contains(definition->getParent()))
      variables_.insert(definition);
  }

  void visit(const Sequence& sequence) {
    for (const Statement& statement : sequence) {
      use(statement.value);
      if (statement.kind == Kind::assign_phis)
        for (const PHINode& merge : statement.block->phis()) use(merge.getIncomingValueForBlock(statement.from));
      if (statement.kind == Kind::code) {
        in_scope_.insert(statement.block);
        for (Instruction& each : make_range(statement.block->getFirstNonPHIIt(), statement.block->end()))
          for (Value* operand : each.operands()) use(operand);
      }
      visit(statement.body);
      visit(statement.otherwise);
    }
    for (const Statement& statement : sequence)
      if (statement.kind == Kind::code) in_scope_.erase(statement.block);
  }

  SetVector<Instruction*>& variables_;
  DenseSet<const BasicBlock*> in_scope_;
};

class FunctionPrinter final : public StatementWriter {
 public:
  FunctionPrinter(Function& function, const WgslObjects& objects, WgslExpressions& expressions)
      : function_(function),
        objects_(objects),
        expressions_(expressions),
        form_(structure(function, calls_of(function, Builtin::barrier).empty())),
        unproven_(find_unproven_conditions(form_.body)) {
    const ScopeChecker checker(form_);
  }

  bool needs_agreement() const { return !unproven_.empty(); }

  std::string print() {
    for (const AllocaInst* variable : all<AllocaInst>(function_)) text += objects_.declare(*variable);
    for (const Instruction* variable : form_.variables)
      line("var " + expressions_.name(*variable, fresh("v")) + ": " + wgsl_type(variable->getType()) + ";");
    for (const Statement& statement : form_.body) print(statement);
    // WGSL does not see that some flag is always set.
    if (Type* result = function_.getReturnType(); !result->isVoidTy() && form_.body.back().kind != Kind::return_value)
      line("return " + wgsl_type(result) + "();");
    return text;
  }

 private:
  /// A signed remainder repeats its operands, and a vector is one expression only while it is being built.
  static bool needs_name(const Instruction& instruction) {
    return any_of(instruction.users(), [&](const User* user) {
      return Operator::getOpcode(user) == Instruction::SRem ||
             (isa<InsertElementInst>(instruction) && !isa<InsertElementInst>(user));
    });
  }

  void code(BasicBlock& block) {
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
      if (!needs_name(instruction) && is_inlined(instruction, form_)) continue;
      const std::string value = expressions_.definition(instruction);
      if (form_.variables.contains(&instruction)) {
        line(expressions_.operand(&instruction) + " = " + value + ";");
      } else if (instruction.use_empty()) {
        line((instruction.getType()->isVoidTy() ? "" : "_ = ") + value + ";");
      } else {
        line("let " + expressions_.name(instruction, fresh("v")) + " = " + value + ";");
      }
    }
  }

  void assign_phis(BasicBlock& block, const BasicBlock& from) {
    SmallVector<std::string> assignments;
    for (const PHINode& merge : block.phis()) {
      const Value* const incoming = merge.getIncomingValueForBlock(&from);
      if (incoming == &merge || isa<UndefValue>(incoming)) continue;
      std::string value = expressions_.operand(incoming);
      if (is_assigned_earlier(incoming, merge)) {
        const std::string old = fresh("old");
        line("let " + old + " = " + std::exchange(value, old) + ";");
      }
      assignments.push_back(expressions_.operand(&merge) + " = " + value + ";");
    }
    for (const std::string& assignment : assignments) line(assignment);
  }

  void branch(const std::string& condition, const Statement& statement) {
    write_if(unproven_.contains(&statement) ? "agree(thread, " + condition + ")" : condition, statement);
  }

  static bool ends_loop(const Statement& statement) {
    if (statement.kind == Kind::loop) return false;
    return statement.kind == Kind::break_loop || any_of(statement.body, ends_loop) ||
           any_of(statement.otherwise, ends_loop);
  }

  void loop(const Statement& statement) {
    line("loop {");
    // WGSL refuses a loop without an exit.
    if (none_of(statement.body, ends_loop)) line("  if false { break; }");
    nest(statement.body);
    line("}");
  }

  void print(const Statement& statement) override {
    switch (statement.kind) {
      case Kind::code: return code(*statement.block);
      case Kind::assign_phis: return assign_phis(*statement.block, *statement.from);
      case Kind::clear_flag: return line("var " + expressions_.name(*statement.block, fresh("reached")) + " = false;");
      case Kind::set_flag: return line(expressions_.operand(statement.block) + " = true;");
      case Kind::if_flag: return branch(expressions_.operand(statement.block), statement);
      case Kind::if_condition:
        return branch((statement.expected ? "" : "!") + expressions_.operand(statement.value), statement);
      case Kind::loop: return loop(statement);
      case Kind::break_loop: return line("break;");
      case Kind::return_value:
        return line(statement.value == nullptr ? "return;" : "return " + expressions_.operand(statement.value) + ";");
    }
  }

  Function& function_;
  const WgslObjects& objects_;
  WgslExpressions& expressions_;
  StructuredForm form_;
  DenseSet<const Statement*> unproven_;
};

std::string heading_of_helper(Function& helper, std::size_t number, WgslExpressions& expressions) {
  SmallVector<std::string> parameters;
  for (const Argument& parameter : helper.args())
    parameters.push_back(expressions.name(parameter, "p" + utostr(parameter.getArgNo())) + ": " +
                         wgsl_type(parameter.getType()));
  return formatv("fn {0}({1}) -> {2}", expressions.name(helper, "helper" + utostr(number)), join(parameters, ", "),
                 wgsl_type(helper.getReturnType()));
}

}  // namespace

void print_wgsl(Module& module, image::WebGpuProgram& program, image::Variant& variant) {
  const WgslObjects objects(module, image::webgpu_inputs::arguments(program.slots.size()));
  WgslExpressions expressions(objects);
  std::uint64_t shared_bytes = objects.shared_bytes();
  std::string functions;
  for (const auto [number, function] : enumerate(definitions_of(module))) {
    functions += function == &entry_of(module) ? "\nfn kernel(thread: u32, group: vec3u)"
                                               : "\n" + heading_of_helper(*function, number, expressions);
    FunctionPrinter printer(*function, objects, expressions);
    functions += " {\n" + printer.print() + "}\n";
    if (printer.needs_agreement()) shared_bytes += 16;
  }

  program.source = objects.declarations();
  if (StringRef(functions).contains("at_run_time("))
    program.source += "fn at_run_time(word: u32) -> u32 { return word; }\n";
  if (StringRef(functions).contains("wait_for(")) {
    program.source +=
        "var<workgroup> never_written: atomic<u32>;\n"
        "fn wait_for(zero: u32) { if zero != 0u { atomicStore(&never_written, zero); } }\n";
    shared_bytes += 16;
  }
  program.source += functions;
  variant.shared_bytes = std::min<std::uint64_t>(shared_bytes, UINT32_MAX);
}

}  // namespace weft::compiler
