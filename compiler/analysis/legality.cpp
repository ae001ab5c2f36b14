#include "compiler/analysis/legality.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/heap_functions.hpp"
#include "compiler/ir/importer.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/profile.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

/// What CUDA allows, less room for spills.
constexpr std::uint32_t max_private_bytes = 500 * 1024;

constexpr StringLiteral simd_advice = "turn off the library's SIMD code (for Eigen, define EIGEN_DONT_VECTORIZE)";

struct Cause {
  Cause(const char* message) : message(message) {}
  Cause(std::string message, StringRef missing_symbol = "")
      : message(std::move(message)), missing_symbol(missing_symbol) {}

  std::string message, missing_symbol;
};
using Problem = std::optional<Cause>;

std::string quoted(const GlobalValue& value) { return "'" + demangle(value.getName()) + "'"; }

Cause weak_problem(const GlobalValue& value) {
  return {"a kernel cannot use " + quoted(value) +
              ", which is weak: the linker may pick another definition, and the kernel would keep this file's; make it "
              "inline, or pass its result as an argument",
          value.getName()};
}

std::string atomic_problem(const Profile& profile) {
  return formatv("a kernel's atomic operations need an aligned object of at most {0} bytes", profile.widest_atomic / 8);
}

bool is_portable(Intrinsic::ID id) {
  switch (id) {
    case Intrinsic::assume:
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end:
    case Intrinsic::experimental_noalias_scope_decl:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::ptrmask:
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

Problem check_intrinsic(const Function& callee) {
  const StringRef name = callee.getName();
  if (callee.isTargetIntrinsic())
    return ("the host's intrinsic '" + name + "' cannot run in a kernel; " + simd_advice).str();
  if (is_portable(callee.getIntrinsicID())) return std::nullopt;
  if (name.starts_with("llvm.va_")) return "a function with a variable number of arguments cannot run in a kernel";
  if (name.starts_with("llvm.stack")) return "a kernel cannot have an array whose size is not a constant";
  if (name.starts_with("llvm.experimental.constrained"))
    return "a kernel has no floating-point environment; compile it without -frounding-math, -ftrapping-math and "
           "-ffp-model=strict";
  return ("'" + name + "' is not available in a kernel").str();
}

Problem check_assembly(const CallBase& call) {
  const auto& assembly = *cast<InlineAsm>(call.getCalledOperand());
  if (!assembly_target(call) && call.getType()->isVectorTy())
    return ("the host's inline assembly cannot run in a kernel; " + simd_advice).str();
  if (!assembly_target(call))
    return "the host's inline assembly cannot run in a kernel; use weft::assembly under a test of weft::on";
  unsigned argument = 0;
  for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    if (constraint.Type != InlineAsm::isInput) continue;
    if (constraint.Codes[0] == "n" && !isa<ConstantInt>(call.getArgOperand(argument)))
      return "this weft::assembly is malformed: the constraint 'n' needs a constant";
    ++argument;
  }
  return std::nullopt;
}

Problem check_call(const CallBase& call, const Profile& profile, Library& library) {
  if (call.isInlineAsm()) return check_assembly(call);
  const Function* const callee = callee_of(call);
  if (callee == nullptr && profile.calls == Calls::native) return std::nullopt;
  if (callee == nullptr || callee->hasFnAttribute(called_indirectly_attribute))
    return "a kernel cannot make a virtual call, or call through a function pointer or std::function, unless the "
           "callee is known at compile time";
  if (const std::optional<Builtin> builtin = builtin_of(call)) {
    if (builtin == Builtin::refuse) return constant_string(call.getArgOperand(0))->str();
    if (call.hasMetadata(thrown_metadata) && call.hasMetadata(caught_metadata))
      return "a kernel cannot catch an exception, and this one is thrown inside a try block";
    return std::nullopt;
  }
  if (callee->isIntrinsic()) return check_intrinsic(*callee);
  const StringRef name = callee->getName();
  if (!callee->isDeclaration() || name.starts_with("call_weft_") || library.provides(name)) return std::nullopt;
  if (find_heap_function(name)) return "a kernel has no heap, but this calls " + quoted(*callee);
  if (name.starts_with("__cxa_guard_"))
    return "a kernel cannot initialise a static variable at run time; make it constexpr";
  if (name.starts_with("__atomic_")) return atomic_problem(profile);
  if (callee->hasExternalWeakLinkage()) return weak_problem(*callee);
  return Cause(
      quoted(*callee) + " is not defined in this translation unit, so a kernel cannot call it; define it in a header",
      name);
}

Problem check_constant(const Constant& constant, SmallPtrSetImpl<const Constant*>& seen) {
  if (isa<ConstantData>(constant) || !seen.insert(&constant).second) return std::nullopt;
  if (isa<BlockAddress>(constant)) return "a kernel cannot take the address of a label";
  if (const auto* function = dyn_cast<Function>(&constant))
    return "a kernel cannot keep the address of the function " + quoted(*function);
  if (const auto* variable = dyn_cast<GlobalVariable>(&constant)) {
    if (variable->getAddressSpace() == shared_space) return std::nullopt;
    if (variable->getName().starts_with("_ZTV") || variable->getName().starts_with("_ZTI"))
      return "a kernel cannot keep an object with virtual functions in memory, or use typeid: it needs " +
             quoted(*variable);
    if (variable->getName().starts_with("_ZGV")) return std::nullopt;  // `__cxa_guard_*` gets a better message.
    if (variable->hasAttribute(mutable_attribute))
      return "a kernel cannot use the mutable global variable " + quoted(*variable) +
             "; make it constexpr, or pass it as an argument";
    if (variable->hasExternalWeakLinkage()) return weak_problem(*variable);
    if (variable->isDeclaration())
      return Cause("a kernel cannot use the global variable " + quoted(*variable) +
                       ", whose value is not in this translation unit",
                   variable->getName());
  }
  for (const Use& operand : constant.operands())
    if (Problem problem = check_constant(*cast<Constant>(operand), seen)) return problem;
  return std::nullopt;
}

Problem check_type(Type* type, const Profile& profile) {
  type = type->getScalarType();
  if (type->isFloatingPointTy() && type->getPrimitiveSizeInBits() > 64)
    return "no device has long double or __float128";
  if (type->isIntegerTy() && type->getIntegerBitWidth() > profile.widest_integer)
    return formatv("a kernel's integers have at most {0} bits", profile.widest_integer).str();
  return std::nullopt;
}

/// Returns the instruction's first violation, if any. `seen` holds the constants that have been checked already.
Problem check(const Instruction& instruction, const Profile& profile, Library& library,
              SmallPtrSetImpl<const Constant*>& seen) {
  const auto* const call = dyn_cast<CallBase>(&instruction);
  if (!isa<LoadInst, StoreInst, PHINode, SelectInst>(instruction) || instruction.getType()->isFPOrFPVectorTy()) {
    const bool converts = isa<SIToFPInst, UIToFPInst, FPToSIInst, FPToUIInst>(instruction);
    for (Type* type : {instruction.getType(), instruction.getNumOperands() == 0 ? instruction.getType()
                                                                                : instruction.getOperand(0)->getType()})
      if (converts || type->isFPOrFPVectorTy())
        if (Problem problem = check_type(type, profile)) return problem;
  }
  if (call != nullptr)
    if (Problem problem = check_call(*call, profile, library)) return problem;
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction); variable != nullptr && !variable->isStaticAlloca())
    return "a kernel cannot have an array whose size is not a constant";
  if (instruction.isAtomic() && !isa<FenceInst>(instruction)) {
    Type* const type = isa<LoadInst>(instruction)
                           ? instruction.getType()
                           : instruction.getOperand(isa<StoreInst>(instruction) ? 0 : 1)->getType();
    if (instruction.getDataLayout().getTypeStoreSizeInBits(type) > profile.widest_atomic)
      return atomic_problem(profile);
  }
  for (const Use& operand : instruction.operands()) {
    const auto* const constant = dyn_cast<Constant>(operand);
    if (constant == nullptr || (call != nullptr && call->isCallee(&operand))) continue;
    if (Problem problem = check_constant(*constant, seen)) return problem;
  }
  return std::nullopt;
}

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

std::vector<Violation> find_violations(Module& module, Library& library) {
  const auto profile = load_facts<Profile>(module);
  std::vector<Violation> violations;
  std::set<std::string> reported;
  SmallPtrSet<const Constant*, 16> seen;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      Problem problem = check(instruction, profile, library, seen);
      if (problem && reported.insert(problem->message).second)
        violations.push_back(
            {std::move(problem->message), instruction.getDebugLoc(), &instruction, std::move(problem->missing_symbol)});
    }
  }
  if (const std::uint32_t bytes = private_bytes(module); bytes > max_private_bytes)
    violations.push_back(
        {formatv("a thread's variables take {0} bytes, and the limit is {1}; use a buffer", bytes, max_private_bytes),
         place_of_largest_variable(entry_of(module))});
  return violations;
}

}  // namespace weft::compiler
