#include "compiler/targets/check/assumed_size.hpp"

#include "compiler/ir/source_location.hpp"

namespace weft::compiler {
namespace {

bool has_number_of_warps(const Instruction& instruction) {
  return any_of(instruction.operands(), [&](const Value* operand) {
    const auto* const number = dyn_cast<ConstantInt>(operand);
    return number != nullptr && (is_contained({16U, 31U, 32U, ~0U}, number->getLimitedValue()) ||
                                 (instruction.isShift() && number->equalsInt(5)));
  });
}

}  // namespace

void suspect_assumed_subgroup_size(Module& module, image::CheckProgram& program) {
  bool uses_subgroups = false, asks_size = false, has_number = false;
  for (Function& function : module) {
    const DISubprogram* const subprogram = function.getSubprogram();
    if (subprogram == nullptr || !is_user_code(*subprogram, function.getName())) continue;
    for (const Instruction& instruction : instructions(function)) {
      has_number |= !isa<GetElementPtrInst>(instruction) && has_number_of_warps(instruction);
      const auto* const call = dyn_cast<CallInst>(&instruction);
      StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
      if (!name.consume_front("_ZN4weft8subgroup") && !name.consume_front("_ZNK4weft8subgroup")) continue;
      uses_subgroups = true;
      asks_size |= name == "4sizeEv" || name == "5countEv";
    }
  }
  program.may_assume_warps = uses_subgroups && !asks_size && has_number;
}

}  // namespace weft::compiler
