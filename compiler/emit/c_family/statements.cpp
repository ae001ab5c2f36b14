#include "compiler/emit/c_family/expressions.hpp"
#include "compiler/emit/c_family/printer.hpp"
#include "compiler/emit/c_family/statement_writer.hpp"
#include "compiler/emit/structured_form.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"

namespace weft::compiler {
namespace {

using Kind = Statement::Kind;

constexpr std::size_t names_in_a_line = 12;

class StatementPrinter final : public StatementWriter {
 public:
  StatementPrinter(const StructuredForm& form, const Dialect& dialect, ExpressionPrinter expressions)
      : form_(form), dialect_(dialect), expressions_(std::move(expressions)) {}

  std::string print(Function& function) {
    for (const AllocaInst* variable : all<AllocaInst>(function))
      line(formatv("uchar {0}[{1}] __attribute__((aligned({2})));", expressions_.name(*variable, fresh("array")),
                   std::max<std::uint64_t>(size_of_object(*variable), 1), variable->getAlign().value()));
    const std::size_t after_arrays = text.size();
    for (const Instruction* variable : form_.variables)
      declarations_[type_of(*variable)].push_back(expressions_.name(*variable, fresh("v")));
    const bool ends_plainly =
        !form_.body.empty() && form_.body.back().kind == Kind::return_value && form_.body.back().value == nullptr;
    for (const Statement& statement : ArrayRef(form_.body).drop_back(ends_plainly ? 1 : 0)) print(statement);
    const std::string statements = text.substr(after_arrays);
    text.resize(after_arrays);
    for (const auto& [type, names] : declarations_)
      for (std::size_t first = 0; first < names.size(); first += names_in_a_line)
        line(type + " " + join(ArrayRef(names).drop_front(first).take_front(names_in_a_line), ", ") + ";");
    return text + statements;
  }

 private:
  static std::string type_of(const Instruction& value) {
    return c_type(isa<AtomicCmpXchgInst>(value) ? accessed_type(value) : value.getType());
  }

  /// Defines a variable. One in an inner scope is declared at the function's start. Clang would otherwise send each
  /// break through a cleanup switch, which NVIDIA's compiler leaves in the loop.
  void define(const std::string& type, const std::string& name, const std::string& value) {
    if (is_nested()) declarations_[type].push_back(name);
    line((is_nested() ? "" : type + " ") + name + " = " + value + ";");
  }

  void code(BasicBlock& block) {
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator())) {
      if (is_inlined(instruction, form_)) continue;
      const std::string value = expressions_.definition(instruction);
      if (form_.variables.contains(&instruction)) {
        line(expressions_.of(&instruction) + " = " + value + ";");
      } else if (instruction.use_empty()) {
        line(value + ";");
      } else {
        define(type_of(instruction), expressions_.name(instruction, fresh("v")), value);
      }
    }
  }

  void assign_phis(BasicBlock& block, const BasicBlock& from) {
    SmallVector<std::string> assignments;
    for (const PHINode& merge : block.phis()) {
      const Value* const incoming = merge.getIncomingValueForBlock(&from);
      if (incoming == &merge) continue;
      std::string value = expressions_.of(incoming);
      if (is_assigned_earlier(incoming, merge)) {
        const std::string old = fresh("old");
        define(type_of(merge), old, value);
        value = old;
      }
      assignments.push_back(expressions_.of(&merge) + " = " + value + ";");
    }
    for (const std::string& assignment : assignments) line(assignment);
  }

  void branch(const std::string& condition, const Statement& statement) { write_if("(" + condition + ")", statement); }

  /// Whether the statement contains a group barrier. Subgroup collectives are ignored, since this matters only where a
  /// subgroup is one thread.
  static bool has_barrier(const Statement& statement) {
    if (statement.kind != Kind::code)
      return any_of(statement.body, has_barrier) || any_of(statement.otherwise, has_barrier);
    return any_of(*statement.block, [](const Instruction& each) { return builtin_of(each) == Builtin::barrier; });
  }

  /// Tells the dialect that the phis which a loop's exits assign have no value yet.
  void forget_results(const Sequence& body) {
    const auto find_exit = [](const auto& self, const Sequence& statements) -> const BasicBlock* {
      for (const auto [index, statement] : enumerate(statements)) {
        if (statement.kind == Kind::break_loop && index != 0 && statements[index - 1].kind == Kind::assign_phis)
          return statements[index - 1].block;
        for (const Sequence* inner : {&statement.body, &statement.otherwise})
          if (const BasicBlock* exit = statement.kind != Kind::loop ? self(self, *inner) : nullptr) return exit;
      }
      return nullptr;
    };
    if (const BasicBlock* exit = find_exit(find_exit, body))
      for (const PHINode& result : exit->phis())
        if (const std::string code = dialect_.forget(expressions_.of(&result)); !code.empty()) line(code);
  }

  void print(const Statement& statement) override {
    switch (statement.kind) {
      case Kind::code: return code(*statement.block);
      case Kind::assign_phis: return assign_phis(*statement.block, *statement.from);
      case Kind::clear_flag: return define("bool", expressions_.name(*statement.block, fresh("reached")), "false");
      case Kind::set_flag: return line(expressions_.of(statement.block) + " = true;");
      case Kind::if_flag: return branch(expressions_.of(statement.block), statement);
      case Kind::if_condition:
        return branch(
            statement.expected ? expressions_.of(statement.value) : "!" + expressions_.operand(statement.value),
            statement);
      case Kind::loop:
        if (!has_barrier(statement)) forget_results(statement.body);
        line(has_barrier(statement) ? "for (;;) {" : (dialect_.independent_loop() + " {").str());
        nest(statement.body);
        return line("}");
      case Kind::break_loop: return line("break;");
      case Kind::return_value:
        return line(statement.value == nullptr ? "return;" : "return " + expressions_.of(statement.value) + ";");
    }
  }

  const StructuredForm& form_;
  const Dialect& dialect_;
  ExpressionPrinter expressions_;
  std::map<std::string, std::vector<std::string>> declarations_;  ///< by type
};

}  // namespace

std::string print_body(Function& function, const StructuredForm& form, const Dialect& dialect, const Names& names,
                       StringRef extra_arguments) {
  return StatementPrinter(form, dialect, {dialect, names, extra_arguments}).print(function);
}

std::string helper_heading(Function& helper, unsigned number, Names& names, StringRef extra_parameters) {
  SmallVector<std::string> parameters;
  for (const Argument& parameter : helper.args())
    parameters.push_back(c_type(parameter.getType()) + " " + (names[&parameter] = "p" + utostr(parameter.getArgNo())));
  if (!extra_parameters.empty()) parameters.push_back(extra_parameters.str());
  const std::string name = names[&helper] = "helper" + utostr(number);
  return formatv("{0} {1}({2}) {{\n", c_type(helper.getReturnType()), name,
                 parameters.empty() ? "void" : join(parameters, ", "));
}

}  // namespace weft::compiler
