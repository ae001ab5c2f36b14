#include "compiler/analysis/legality.hpp"

#include "compiler/analysis/host_services.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/dispatch.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/heap_functions.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/lower/random_seed.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

/// What CUDA allows, less room for spills.
constexpr std::uint32_t max_private_bytes = 500 * 1024;

using Verdict = std::optional<Problem>;

Problem illegal(const Twine& message) { return {message.str()}; }

/// The message is for when the pass that lowers such code has had to leave it.
Problem dear(const Twine& message) { return {message.str(), true}; }

Verdict worse(Verdict first, Verdict second) {
  return !first || (first->is_dear && second && !second->is_dear) ? second : first;
}

std::string quoted(const GlobalValue& value) { return "'" + demangle(value.getName()) + "'"; }

Problem atomic_problem(const Profile& profile) {
  return illegal(
      formatv("a kernel's atomic operations need an aligned object of at most {0} bytes", profile.widest_atomic / 8));
}

Problem array_problem() { return dear("this array, whose size is not a constant, cannot be part of a kernel"); }

bool is_portable(Intrinsic::ID id) {
  switch (id) {
    case Intrinsic::assume:
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::experimental_noalias_scope_decl:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::ptrmask:
    case Intrinsic::readcyclecounter:
    case Intrinsic::memcpy:
    case Intrinsic::memcpy_inline:
    case Intrinsic::memmove:
    case Intrinsic::memset:
    case Intrinsic::memset_inline:
    case Intrinsic::frexp:
    case Intrinsic::sadd_with_overflow:
    case Intrinsic::uadd_with_overflow:
    case Intrinsic::ssub_with_overflow:
    case Intrinsic::usub_with_overflow:
    case Intrinsic::smul_with_overflow:
    case Intrinsic::umul_with_overflow:
    case Intrinsic::lround:
    case Intrinsic::llround: return true;
    default: return isTriviallyVectorizable(id) || Intrinsic::getBaseName(id).starts_with("llvm.vector.reduce.");
  }
}

Verdict check_intrinsic(const Function& callee) {
  const StringRef name = callee.getName();
  if (callee.isTargetIntrinsic())
    return illegal("the host's intrinsic '" + name +
                   "' has no equivalent in a kernel; call it only if weft::on(weft::target::host)");
  if (is_portable(callee.getIntrinsicID())) return std::nullopt;
  if (name.starts_with("llvm.va_"))
    return illegal("a kernel cannot take the address of a function with a variable number of arguments");
  if (name.starts_with("llvm.stack")) return array_problem();
  if (name.starts_with("llvm.experimental.constrained"))
    return illegal(
        "a kernel has no floating-point environment; compile it without -frounding-math, -ftrapping-math and "
        "-ffp-model=strict");
  return illegal("'" + name + "' is not available in a kernel");
}

Verdict check_assembly(const CallBase& call) {
  if (!assembly_target(call))
    return illegal("the host's inline assembly cannot run in a kernel; use weft::assembly under a test of weft::on");
  unsigned argument = 0;
  for (const InlineAsm::ConstraintInfo& constraint : cast<InlineAsm>(call.getCalledOperand())->ParseConstraints()) {
    if (constraint.Type != InlineAsm::isInput) continue;
    if (constraint.Codes[0] == "n" && !isa<ConstantInt>(call.getArgOperand(argument)))
      return illegal("this weft::assembly is malformed: the constraint 'n' needs a constant");
    ++argument;
  }
  return std::nullopt;
}

bool is_long_double(const Type* type) { return type->isFPOrFPVectorTy() && type->getScalarSizeInBits() > 64; }

Verdict check_undefined(const Function& callee, const Profile& profile) {
  const StringRef name = callee.getName();
  if (find_heap_function(name))
    return dear("this use of the heap, through " + quoted(callee) + ", cannot be part of a kernel");
  if (name.starts_with("__cxa_guard_") || name == "__cxa_atexit")
    return dear("a kernel cannot initialise this static variable; make it constexpr, or pass its value as an argument");
  if (name == random_seed_name) return dear("this call of rand cannot be part of a kernel");
  if (name.starts_with("__atomic_")) return atomic_problem(profile);
  if (const std::optional<std::string> why = host_service_problem(name)) return illegal(*why);
  const bool has_long_double = any_of(callee.getFunctionType()->subtypes(), is_long_double);
  if (!name.starts_with("_Z") && ((has_long_double && name.ends_with("l")) ||
                                  is_contained({"__mulxc3", "__divxc3", "__multc3", "__divtc3"}, name)))
    return dear(quoted(callee) + " is not available in a kernel");
  if (callee.hasFnAttribute(chosen_at_load_attribute))
    return illegal("a kernel cannot call '" + demangle(name.split('.').first) +
                   "', whose body the host's loader picks (ifunc, target_clones); call a plain function instead");
  if (callee.hasExternalWeakLinkage())
    return Problem{"a kernel cannot use " + quoted(callee) +
                       ", which is weak: only the linker knows its definition, and it found none that weft++ compiled",
                   false, name.str()};
  return Problem{
      quoted(callee) + " has no body that a kernel can use: it is not defined in any file that weft++ compiled", false,
      name.str()};
}

Verdict check_call(const CallBase& call, const Profile& profile, Library& library) {
  if (call.isInlineAsm()) return check_assembly(call);
  const Function* const callee = callee_of(call);
  if (callee == nullptr && profile.calls == Calls::native) return std::nullopt;
  if (callee == nullptr)
    return illegal("a kernel cannot call a function with a variable number of arguments through a pointer");
  if (is_missing_callee(call)) return dear("this call through a pointer cannot be part of a kernel");
  if (const std::optional<Builtin> builtin = builtin_of(call)) {
    if (builtin == Builtin::refuse) return illegal(*constant_string(call.getArgOperand(0)));
    if (call.hasMetadata(thrown_metadata) && call.hasMetadata(caught_metadata))
      return illegal("a kernel cannot catch an exception, and this one is thrown inside a try block");
    return std::nullopt;
  }
  if (callee->isIntrinsic()) return check_intrinsic(*callee);
  const StringRef name = callee->getName();
  if (!callee->isDeclaration() || name.starts_with("call_weft_") || library.provides(name)) return std::nullopt;
  return check_undefined(*callee, profile);
}

Verdict check_variable(const GlobalVariable& variable) {
  const StringRef name = variable.getName();
  if (variable.getAddressSpace() == shared_space) return std::nullopt;
  if (variable.isDeclaration())
    if (const std::optional<std::string> why = host_service_problem(name)) return illegal(*why);
  if (marked_address(variable)) return dear("a kernel cannot use the address of " + quoted(variable) + " here");
  if (!variable.isDeclaration()) return std::nullopt;
  if (name.starts_with("_ZGV"))
    return dear("a kernel cannot initialise this static variable; make it constexpr, or pass its value as an argument");
  if (name.starts_with("_ZTT"))
    return Problem{"a kernel needs the " + demangle(name) + ", which is not defined in any file that weft++ compiled",
                   false, name.str()};
  Type* const type = variable.getValueType();
  if (!type->isSized() || variable.getDataLayout().getTypeAllocSize(type).isZero())
    return Problem{"a kernel cannot use the global variable " + quoted(variable) +
                       ", whose size is not known: it is not defined in any file that weft++ compiled",
                   false, name.str()};
  return dear("a kernel cannot use the global variable " + quoted(variable) +
              " in this way; pass its value as an argument");
}

/// Finds a plain write of a global variable. That of a local static may be its initialisation, which the host does.
Verdict check_write(const Instruction& instruction) {
  const Value* address = nullptr;
  if (isa<StoreInst>(instruction)) address = instruction.getOperand(1);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) address = instruction.getOperand(0);
  const auto* const variable = address != nullptr ? dyn_cast<GlobalVariable>(getUnderlyingObject(address)) : nullptr;
  if (variable == nullptr || !variable->isDeclaration() || variable->getAddressSpace() == shared_space)
    return std::nullopt;
  const StringRef name = variable->getName();
  if (name.starts_with("_ZGV") || variable->getParent()->getNamedGlobal(("_ZGV" + name.substr(2)).str()) != nullptr)
    return std::nullopt;
  return illegal("a kernel cannot write the global variable " + quoted(*variable) +
                 "; make it a weft::global_variable");
}

Verdict check_types(const Instruction& instruction, const Profile& profile) {
  if (isa<LoadInst, StoreInst, PHINode, SelectInst>(instruction) && !instruction.getType()->isFPOrFPVectorTy())
    return std::nullopt;
  const bool converts = isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(instruction);
  Verdict verdict;
  for (const Type* type :
       {instruction.getType(),
        instruction.getNumOperands() == 0 ? instruction.getType() : instruction.getOperand(0)->getType()}) {
    if (is_long_double(type))
      verdict = dear("this operation on long double or __float128 is not available in a kernel");
    if (converts && type->isIntOrIntVectorTy() && type->getScalarSizeInBits() > profile.widest_integer)
      return illegal(formatv("a kernel's integers have at most {0} bits", profile.widest_integer));
  }
  return verdict;
}

Verdict check_memory(const Instruction& instruction, const Profile& profile) {
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction); variable != nullptr && !variable->isStaticAlloca())
    return array_problem();
  if (instruction.isAtomic() && !isa<FenceInst>(instruction)) {
    Type* const type = isa<LoadInst>(instruction)
                           ? instruction.getType()
                           : instruction.getOperand(isa<StoreInst>(instruction) ? 0 : 1)->getType();
    if (instruction.getDataLayout().getTypeStoreSizeInBits(type) > profile.widest_atomic)
      return atomic_problem(profile);
  }
  return check_write(instruction);
}

/// Returns the user's line, if the instruction is in a library that the line calls; otherwise "".
std::string calling_line(const Instruction& instruction) {
  const DILocation* const place = user_location(instruction.getDebugLoc());
  return place == nullptr || place == instruction.getDebugLoc().get() ? "" : file_and_line(*place);
}

/// Orders the problems under one line of the user's code. Only those of the lowest rank are reported.
int rank_of(const Problem& problem) { return problem.is_dear ? 2 : problem.missing_symbol.empty() ? 0 : 1; }

std::uint64_t size_of(const AllocaInst& variable) {
  return variable.getAllocationSize(variable.getDataLayout()).value_or(TypeSize::getZero());
}

/// Returns the location of the largest variable's first use, since an alloca has no source line of its own.
const DILocation* place_of_largest_variable(Function& function) {
  const SmallVector<AllocaInst*> variables = all<AllocaInst>(function);
  if (variables.empty()) return nullptr;
  const AllocaInst* const largest =
      *max_element(variables, [](const AllocaInst* a, const AllocaInst* b) { return size_of(*a) < size_of(*b); });
  for (const Instruction& instruction : instructions(function))
    if (instruction.getDebugLoc() && is_contained(instruction.operands(), largest)) return instruction.getDebugLoc();
  return nullptr;
}

}  // namespace

Legality::Legality(const Module& module, Library& library) : profile_(load_facts<Profile>(module)), library_(library) {}

std::optional<Problem> Legality::check_constant(const Constant& constant) {
  if (isa<ConstantData>(constant)) return std::nullopt;
  if (isa<BlockAddress>(constant)) return illegal("a kernel cannot take the address of a label");
  if (const auto [known, is_new] = constants_.try_emplace(&constant); !is_new) return known->second;
  Verdict verdict;
  if (const auto* function = dyn_cast<Function>(&constant)) {
    verdict = dear("a kernel cannot use the address of the function " + quoted(*function) + " here");
  } else {
    if (const auto* variable = dyn_cast<GlobalVariable>(&constant)) verdict = check_variable(*variable);
    if (!verdict)
      for (const Use& operand : constant.operands()) verdict = worse(verdict, check_constant(*cast<Constant>(operand)));
  }
  return constants_[&constant] = verdict;
}

std::optional<Problem> Legality::problem_of(const Instruction& instruction) {
  const auto* const call = dyn_cast<CallBase>(&instruction);
  Verdict verdict = worse(call != nullptr ? check_call(*call, profile_, library_) : std::nullopt,
                          worse(check_types(instruction, profile_), check_memory(instruction, profile_)));
  for (const Use& operand : instruction.operands())
    if (const auto* constant = dyn_cast<Constant>(operand);
        constant != nullptr && (call == nullptr || !call->isCallee(&operand)))
      verdict = worse(verdict, check_constant(*constant));
  return verdict;
}

bool Legality::is_dear(const Instruction& instruction) {
  const Verdict verdict = problem_of(instruction);
  return verdict && verdict->is_dear;
}

bool Legality::is_illegal(const Instruction& instruction) {
  const Verdict verdict = problem_of(instruction);
  return verdict && !verdict->is_dear;
}

std::vector<Violation> find_illegal_instructions(Function& function, Library& library) {
  Legality legality(*function.getParent(), library);
  std::vector<Violation> violations;
  for (Instruction& instruction : instructions(function))
    if (const Verdict verdict = legality.problem_of(instruction); verdict && !verdict->is_dear)
      violations.push_back({verdict->message, instruction.getDebugLoc(), &instruction, verdict->missing_symbol});
  return violations;
}

std::vector<Violation> find_violations(Module& module, Library& library) {
  Legality legality(module, library);
  std::vector<std::pair<Instruction*, Problem>> found;
  StringMap<int> lowest_ranks;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      const Verdict verdict = legality.problem_of(instruction);
      if (!verdict) continue;
      found.emplace_back(&instruction, *verdict);
      if (const DILocation* place = user_location(instruction.getDebugLoc())) {
        int& lowest = lowest_ranks.try_emplace(file_and_line(*place), rank_of(*verdict)).first->second;
        lowest = std::min(lowest, rank_of(*verdict));
      }
    }
  }

  std::vector<Violation> violations;
  std::set<std::string> messages, lines;
  for (const auto& [instruction, problem] : found) {
    const std::string line = calling_line(*instruction);
    if (!line.empty() && rank_of(problem) > lowest_ranks.lookup(line)) continue;
    const bool is_first_of_line = line.empty() || !problem.missing_symbol.empty() || lines.insert(line).second;
    if (is_first_of_line && messages.insert(problem.message).second)
      violations.push_back({problem.message, instruction->getDebugLoc(), instruction, problem.missing_symbol});
  }
  if (const std::uint32_t bytes = private_bytes(module); bytes > max_private_bytes)
    violations.push_back(
        {formatv("a thread's variables take {0} bytes, and the limit is {1}; use a buffer", bytes, max_private_bytes),
         place_of_largest_variable(entry_of(module))});
  return violations;
}

}  // namespace weft::compiler
