#include "compiler/analysis/target_support.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"

namespace weft::compiler {
namespace {

bool is_double(const Value* value) { return value->getType()->getScalarType()->isDoubleTy(); }

/// Whether `conversion` turns an integer that a float holds exactly into floating point. The optimiser folds
/// integer-to-float-to-double into one conversion, which must not count as double arithmetic.
bool converts_small_integer(const Instruction& conversion) {
  constexpr unsigned float_digits = 24;
  const DataLayout& layout = conversion.getDataLayout();
  if (isa<SIToFPInst>(conversion))
    return ComputeMaxSignificantBits(conversion.getOperand(0), layout) <= float_digits + 1;
  return isa<UIToFPInst>(conversion) &&
         computeKnownBits(conversion.getOperand(0), layout).countMaxActiveBits() <= float_digits;
}

bool is_double_arithmetic(const Instruction& instruction) {
  using namespace PatternMatch;
  if (!is_double(&instruction) && none_of(instruction.operands(), is_double)) return false;
  return !isa<LoadInst, StoreInst, BitCastInst, FPExtInst, UnaryOperator, PHINode, SelectInst, FreezeInst,
              InsertValueInst, ExtractValueInst, InsertElementInst, ExtractElementInst, ShuffleVectorInst>(
             instruction) &&
         !match(&instruction, m_FAbs(m_Value())) && !converts_small_integer(instruction);
}

/// Returns an instruction that computes with `double`, preferably one with a source line, or null.
const Instruction* find_double_arithmetic(Module& module) {
  const Instruction* found = nullptr;
  for (Function& function : module) {
    for (const Instruction& instruction : instructions(function)) {
      if (!is_double_arithmetic(instruction)) continue;
      if (instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0) return &instruction;
      if (found == nullptr) found = &instruction;
    }
  }
  return found;
}

}  // namespace

void check_target_support(Module& module, const Profile& profile, const image::Variant& variant,
                          Diagnostics& diagnostics) {
  for (const CallInst* call : all<CallInst>(entry_of(module)))
    if (const std::optional<target> other = assembly_target(*call); other && to_string(*other) != variant.target)
      return diagnostics.error(
          formatv("it has assembly for {0}; guard that with weft::on, or declare weft::only_for", to_string(*other)),
          call->getDebugLoc());
  if (const Instruction* found = profile.has_double ? nullptr : find_double_arithmetic(module))
    diagnostics.error(
        "it computes with double, and " + variant.target + " lacks fp64; use float, and an f after each constant",
        found->getDebugLoc());
}

void check_atomic_widths(Function& entry, const Profile& profile, const image::Variant& variant,
                         Diagnostics& diagnostics) {
  for (Instruction& access : instructions(entry))
    if (access.isAtomic() && address_of(access) != nullptr &&
        accessed_type(access)->getPrimitiveSizeInBits() > profile.widest_atomic)
      return diagnostics.error("it has a 64-bit atomic operation, and " + variant.target + " lacks int64_atomics",
                               access.getDebugLoc());
}

}  // namespace weft::compiler
