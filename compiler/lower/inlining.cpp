#include "compiler/lower/inlining.hpp"

#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/math_functions.hpp"
#include "compiler/link/inliner.hpp"
#include "compiler/link/subroutines.hpp"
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

/// Returns the size that the function would have with all its calls inlined, and nothing folded.
std::size_t expanded_size(Function& function, DenseMap<const Function*, std::size_t>& known) {
  if (!known.try_emplace(&function, 0).second) return known.lookup(&function);
  std::size_t size = function.getInstructionCount();
  for (const CallInst* call : all<CallInst>(function))
    if (Function* callee = callee_of(*call)) size = SaturatingAdd(size, expanded_size(*callee, known));
  return known[&function] = size;
}

/// Returns the size beyond which a kernel is better off with subroutines. They cost a kernel with collectives more,
/// since they hide that its threads stay together.
std::size_t max_inlined_size(Module& module) {
  constexpr std::size_t min_limit = 30'000, max_duplication = 4;
  constexpr std::size_t many_long_operations = 200, limit_with_long_double = 4000;
  for (Function& function : module)
    if (any_of(instructions(function), [](const Instruction& each) { return is_collective(each); }))
      return max_kernel_instructions;
  // Beside a call of the software for long double, a subroutine costs nothing, and that software is large.
  std::size_t long_operations = 0;
  for (Function& function : module) long_operations += count_long_double_operations(function);
  if (long_operations > many_long_operations) return limit_with_long_double;
  return std::clamp(max_duplication * module.getInstructionCount(), min_limit, max_kernel_instructions);
}

/// Returns false, and leaves the module unfinished, if the policy gives up.
bool build_entry(Module& module, Optimiser& optimiser, Inliner::Policy policy) {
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
  const KnownCallees callees(module);
  policy.callees = &callees;
  Inliner inliner(optimiser, {has_body, prepare, finish}, policy);
  inliner.build(entry_of(module));
  if (policy.gives_up && inliner.has_overflowed()) return false;
  remove_subroutines(entry_of(module), inliner, optimiser);
  const SmallPtrSet<Function*, 8> called(from_range, definitions_of(module));
  for (Function& function : module)
    if (!function.isDeclaration() && !called.contains(&function)) function.deleteBody();
  return !policy.gives_up || !inliner.has_overflowed();
}

}  // namespace

Versions inline_calls(std::unique_ptr<Module> module, Optimiser& optimiser) {
  const std::size_t limit = max_inlined_size(*module);
  DenseMap<const Function*, std::size_t> sizes;
  std::unique_ptr<Module> spare = expanded_size(entry_of(*module), sizes) > limit ? clone_kernel(*module) : nullptr;
  if (build_entry(*module, optimiser,
                  {.max_instructions = spare ? limit : max_kernel_instructions, .gives_up = spare != nullptr}))
    return one_version(std::move(module));
  build_entry(*spare, optimiser, {.shares_code = true});
  return one_version(std::move(spare));
}

void describe_argument_block(Function& entry, const KernelInfo& info) {
  AttrBuilder attributes(entry.getContext());
  attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
  entry.addParamAttrs(0,
                      attributes.addDereferenceableAttr(info.argument_bytes).addAlignmentAttr(info.argument_alignment));
}

}  // namespace weft::compiler
