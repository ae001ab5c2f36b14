// Loads and stores of a whole vector of threads. No inactive lane's address is ever touched in a buffer.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Accesses at constant distances from one address, such as a structure's fields, which are done together.
struct AccessGroup {
  SmallVector<Instruction*, 4> members;  ///< all loads or all stores, of one size, in the block's order
  SmallVector<std::int64_t, 4> distances;

  /// Returns the member at whose position all the accesses are emitted: the first load, or the last store.
  Instruction* leader() const { return isa<LoadInst>(members.front()) ? members.front() : members.back(); }
};

/// Puts each load and store of the block that is not atomic into one group.
std::vector<AccessGroup> group_accesses(const Lanes& lanes, BasicBlock& block);

/// Emits the vector code for a group of accesses. It uses the first form that applies: a scalar access, a contiguous
/// vector access, a few contiguous accesses with shuffles, or a gather or scatter.
void translate_accesses(Lanes& lanes, const AccessGroup& group);

/// Whether consecutive lanes of a load or store access consecutive elements.
bool is_consecutive(const Lanes& lanes, const Instruction& access);

/// Whether the address is in shared or private memory, which only one core uses and which is padded on both sides.
bool is_local_memory(const Value* address);

/// Attribute of the step function's parameter that points to shared memory.
inline constexpr StringLiteral shared_attribute = "weft.shared";

}  // namespace weft::compiler
