#include "compiler/convergence/independent_threads.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

bool names_shared_memory(const Value* value) {
  if (const auto* variable = dyn_cast<GlobalVariable>(value)) return variable->getAddressSpace() == shared_space;
  return isa<ConstantExpr>(value) && any_of(cast<User>(value)->operand_values(), names_shared_memory);
}

}  // namespace

std::optional<Violation> find_use_of_groups(Function& entry) {
  const auto refusal = [](StringRef what, const Instruction& place) {
    return Violation{formatv("a for_each body cannot use {0}, since Weft chooses how its threads form groups; use "
                             "launch with weft::threads(count, group_size)",
                             what),
                     place.getDebugLoc()};
  };
  for (const Instruction& instruction : instructions(entry))
    if (is_collective(instruction)) return refusal("a barrier or collective", instruction);
  for (const Instruction& instruction : instructions(entry))
    if (any_of(instruction.operand_values(), names_shared_memory)) return refusal("shared memory", instruction);
  return std::nullopt;
}

}  // namespace weft::compiler
