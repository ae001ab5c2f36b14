#include "compiler/lower/inlining.hpp"

#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/math_functions.hpp"
#include "compiler/link/inliner.hpp"
#include "compiler/lower/address_spaces.hpp"

namespace weft::compiler {
namespace {

/// Lets multiplies and adds fuse even where they come from different functions, as with overloaded operators.
void allow_contraction(Function& function) {
  for (BinaryOperator* operation : all<BinaryOperator>(function))
    if (is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul}, operation->getOpcode()))
      operation->setHasAllowContract(true);
}

/// Removes the `contract` flag from a function and from all that it calls. What Clang fuses within one expression stays
/// fused, as it does on the host.
void forbid_contraction(Function& function) {
  SetVector<Function*> reached(from_range, std::array{&function});
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (Instruction& instruction : instructions(*reached[next])) {
      if (isa<FPMathOperator>(instruction)) instruction.setHasAllowContract(false);
      if (const auto* call = dyn_cast<CallInst>(&instruction); call != nullptr && callee_of(*call) != nullptr)
        reached.insert(callee_of(*call));
    }
  }
}

bool take_attribute(Function& function, StringRef name) {
  const bool had = function.hasFnAttribute(name);
  function.removeFnAttr(name);
  return had;
}

}  // namespace

void inline_calls(Module& module, Optimiser& optimiser) {
  const auto has_body = [](const Function& function) { return !function.isDeclaration(); };
  const auto prepare = [&](Function& function) {
    allow_contraction(function);
    optimiser.run(function, "sroa");
    recognise_failures(function);
    optimiser.tidy(function);
  };
  const auto finish = [](Function& function) {
    if (take_attribute(function, uncontracted_attribute)) forbid_contraction(function);
    fold_long_double_calls(function);
    if (take_attribute(function, launched_attribute)) mark_restricted_inputs(function);
  };
  Inliner inliner(optimiser, {has_body, prepare, finish});
  Function& entry = entry_of(module);
  inliner.build(entry);
  for (Function& function : module) {
    if (&function == &entry || function.isDeclaration() || inliner.may_stay_a_call(function)) continue;
    function.deleteBody();
    function.addFnAttr(called_indirectly_attribute);
  }
}

void describe_argument_block(Function& entry, const KernelInfo& info) {
  AttrBuilder attributes(entry.getContext());
  attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
  entry.addParamAttrs(0,
                      attributes.addDereferenceableAttr(info.argument_bytes).addAlignmentAttr(info.argument_alignment));
}

}  // namespace weft::compiler
