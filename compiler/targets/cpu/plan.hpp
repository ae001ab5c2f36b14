// Chooses how many threads a kernel runs at once.
#pragma once

#include "compiler/passes/legality.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/cpu/step.hpp"

namespace weft::compiler {

/// A kernel that uses subgroups has their width. Any other has a register's, or twice that where it
/// probably pays; or 1, with a remark, where vectors could change what it does.
ThreadLayout plan_threads(Function& entry, const InstructionSet& instructions,
                          const std::array<std::uint32_t, 3>& fixed_size, std::vector<Violation>& remarks);

}  // namespace weft::compiler
