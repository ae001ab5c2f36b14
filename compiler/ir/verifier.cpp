#include "compiler/ir/verifier.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/profile.hpp"
#include "contract/kernel.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Verifier.h>

namespace weft::compiler {
namespace {

/// A description of a broken invariant, or empty if there is none.
using Problem = StringRef;

bool is_scalar(const Type* type) { return type->isIntegerTy() || type->isFloatingPointTy(); }

bool is_entry(const Function& function) { return function.getName() == image::entry_symbol; }

Problem check_signature(const Function& function, Stage stage) {
  if (stage == Stage::machine) return "";
  if (function.hasFnAttribute("target-cpu") || function.hasFnAttribute("target-features"))
    return "it is tied to the host's processor";
  const FunctionType& type = *function.getFunctionType();
  if (is_entry(function)) {
    const bool takes_block = type.getNumParams() == 1 && type.getParamType(0)->isPointerTy();
    return takes_block && type.getReturnType()->isVoidTy() ? "" : "the entry must take one pointer and return nothing";
  }
  // The structured stage returns a 128-bit integer as a vector of words.
  const Type* const result = stage == Stage::structured ? type.getReturnType()->getScalarType() : type.getReturnType();
  const bool maps_scalars = is_scalar(result) && all_of(type.params(), is_scalar);
  return stage == Stage::source || maps_scalars ? "" : "only a function of scalars may stay a call";
}

Problem check_builtin(const CallInst& call, Builtin builtin, Stage stage) {
  using enum Builtin;
  // A structured `load_matrix` takes a pointer to shared memory.
  const bool may_differ = stage == Stage::structured && builtin == load_matrix;
  if (!may_differ && call.getFunctionType() != type_of(builtin, call.getContext()))
    return "a builtin has the wrong type";
  if (stage == Stage::source) return "";
  if (stage == Stage::machine) return "a builtin is left";
  if (stage != Stage::structured && !is_entry(*call.getFunction())) return "a builtin is outside the entry";
  if (stage == Stage::inlined) return builtin == variable ? "a program's variable is not bound" : "";
  if (stage == Stage::portable) return is_lowered_by_targets(builtin) ? "" : "no target lowers this builtin";
  return is_contained({local_id, group_id, group_size, subgroup_size, subgroup_lane, barrier, subgroup_barrier, shuffle,
                       ballot, multiply_matrices, load_matrix, matrix_word, has_software_textures, sample_texture,
                       load_texel, store_texel, has_large_push_constants, opaque_zero},
                      builtin)
             ? ""
             : "no shading language has this builtin";
}

Problem check_portable(const Instruction& instruction) {
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
    return variable->isStaticAlloca() ? "" : "a variable's size is not a constant";
  const auto* const call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr) return "";
  if (call->isInlineAsm()) return assembly_target(*call) ? "" : "the assembly is the host's";
  return call->isIndirectCall() ? "a call is indirect" : "";
}

bool is_address_of_access(const Use& use) {
  auto* const user = cast<Instruction>(use.getUser());
  return &use == address_of(*user) || (isa<GetElementPtrInst>(user) && use.getOperandNo() == 0);
}

/// Checks an integer's width. One of 8 or 16 bits may only carry a value between a wider integer and memory or a
/// `half`.
Problem check_integer(const Instruction& instruction, const Profile& profile) {
  const unsigned width = instruction.getType()->getIntegerBitWidth();
  if (width > profile.widest_integer) return "an integer is wider than the profile allows";
  if (width == 8 || width == 16)
    return isa<LoadInst, TruncInst, BitCastInst>(instruction) ? "" : "arithmetic is on a narrow integer";
  return width == 1 || (width >= 32 && has_single_bit(width)) ? "" : "an integer has an odd width";
}

Problem check_structured(Instruction& instruction, const Profile& profile) {
  const Type* const type = instruction.getType();
  if (isa<SwitchInst>(instruction)) return "a switch is left";
  if (type->isAggregateType() && !isa<AtomicCmpXchgInst>(instruction)) return "a value is an aggregate";
  if (type->isDoubleTy() && !profile.has_double) return "the profile has no double";
  if (type->isHalfTy() && !profile.has_half) return "the profile has no half";
  if (type->isPointerTy() && (!isa<AllocaInst, GetElementPtrInst, IntToPtrInst>(instruction) ||
                              !all_of(instruction.uses(), is_address_of_access)))
    return "a pointer is not the address of an access";
  if (address_of(instruction) != nullptr) {
    const Value* const object = location_of(instruction).object;
    if (object != nullptr && !isa<AllocaInst, GlobalVariable>(object)) return "an access is not resolved to an object";
  }
  return type->isIntegerTy() ? check_integer(instruction, profile) : "";
}

Problem check_loops(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  ReversePostOrderTraversal<Function*> blocks(&function);
  if (containsIrreducibleCFG<BasicBlock*>(blocks, loops)) return "a loop has several entries";
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (loop->getUniqueExitBlock() == nullptr && !loop->hasNoExitBlocks()) return "a loop has several exits";
  return "";
}

Problem check(Instruction& instruction, Stage stage, const Profile& profile) {
  if (isa<InvokeInst, ResumeInst>(instruction) || instruction.isEHPad()) return "a kernel does not unwind";
  if (const std::optional<Builtin> builtin = builtin_of(instruction))
    if (const Problem problem = check_builtin(cast<CallInst>(instruction), *builtin, stage); !problem.empty())
      return problem;
  if (stage == Stage::portable) return check_portable(instruction);
  return stage == Stage::structured ? check_structured(instruction, profile) : "";
}

}  // namespace

Error verify_kernel(Module& module, Stage stage) {
  std::string text = formatv("the kernel is not valid {0} IR: ", names_of(stage)[static_cast<int>(stage)]);
  raw_string_ostream report(text);
  // Kernel modules list no compile units, which LLVM counts as a flaw in their debug information.
  if (bool has_flawed_lines = false; verifyModule(module, nullptr, &has_flawed_lines)) {
    verifyModule(module, &report, &has_flawed_lines);
    return createStringError(text);
  }
  const auto profile = load_facts<Profile>(module);
  for (Function* function : definitions_of(module)) {
    Problem problem = check_signature(*function, stage);
    if (problem.empty() && stage == Stage::structured) problem = check_loops(*function);
    if (!problem.empty()) return createStringError(text + problem + ", in @" + function->getName());
    for (Instruction& instruction : instructions(*function)) {
      problem = check(instruction, stage, profile);
      if (problem.empty()) continue;
      report << problem << ", at\n" << instruction;
      return createStringError(text);
    }
  }
  return Error::success();
}

void expect_valid_kernel(Module& module, Stage stage) {
  if (Error error = verify_kernel(module, stage))
    reportFatalInternalError("weft: because of a bug in Weft, " + Twine(toString(std::move(error))));
}

}  // namespace weft::compiler
