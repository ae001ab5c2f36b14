// Loads and stores of a whole vector of threads. No inactive lane's address is ever touched in a buffer.
#pragma once

#include "compiler/targets/cpu/lanes.hpp"

namespace weft::compiler {

/// Accesses at constant distances from one address, such as a structure's fields, which are done together.
struct AccessGroup {
  SmallVector<Instruction*, 4> members;  ///< all loads or all stores, of one size, in the block's order
  SmallVector<std::int64_t, 4> distances;

  /// Where the whole group runs.
  Instruction* leader() const { return isa<LoadInst>(members.front()) ? members.front() : members.back(); }
};

/// Puts each load and store of the block that is not atomic into one group.
std::vector<AccessGroup> group_accesses(const Lanes& lanes, BasicBlock& block);

/// Uses the first of these that applies: a scalar access, one of consecutive elements, a few of those and
/// shuffles, or a gather or scatter.
void translate_accesses(Lanes& lanes, const AccessGroup& group);

/// Whether the lanes of a load or store take elements that follow each other.
bool is_consecutive(const Lanes& lanes, const Instruction& access);

/// Whether the address is in shared or private memory, which only one core uses and which has slack around it.
bool is_local_memory(const Value* address);

/// On the parameter that points to shared memory.
inline constexpr StringLiteral shared_attribute = "weft.shared";

}  // namespace weft::compiler
