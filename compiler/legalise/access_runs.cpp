#include "compiler/legalise/access_runs.hpp"

#include "compiler/ir/objects.hpp"

namespace weft::compiler {
namespace {

/// More loads than this would hold too many registers.
constexpr std::size_t max_members = 16;

bool is_simple_access(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile();
}

}  // namespace

std::vector<AccessRun> find_access_runs(Function& function, function_ref<bool(Value* address)> needs_choice) {
  std::vector<AccessRun> runs;
  for (BasicBlock& block : function) {
    // The runs that may still grow, by their base. Distances count from that base until the end.
    SmallDenseMap<Value*, std::size_t> open_loads, open_stores;
    for (Instruction& instruction : block) {
      const Use* const address = address_of(instruction);
      std::int64_t offset = 0;
      Value* const base = is_simple_access(instruction) && needs_choice(*address)
                              ? GetPointerBaseWithConstantOffset(*address, offset, function.getDataLayout())
                              : nullptr;
      const bool stores = isa<StoreInst>(instruction);
      if (instruction.mayHaveSideEffects()) open_loads.clear();
      if ((instruction.mayReadFromMemory() || instruction.mayHaveSideEffects()) &&
          !(stores && open_stores.contains(base)))
        open_stores.clear();
      if (address == nullptr) continue;

      auto& open = stores ? open_stores : open_loads;
      const auto known = open.find(base);
      const bool joins = known != open.end() && runs[known->second].members.size() < max_members;
      AccessRun& run = joins ? runs[known->second] : runs.emplace_back(&instruction);
      run.members.push_back({&instruction, offset});
      if (stores) run.anchor = &instruction;
      if (!joins && base != nullptr) open[base] = runs.size() - 1;
    }
  }
  for (AccessRun& run : runs) {
    const std::int64_t origin = (isa<StoreInst>(run.anchor) ? run.members.back() : run.members.front()).distance;
    for (AccessRun::Member& member : run.members) member.distance -= origin;
  }
  return runs;
}

}  // namespace weft::compiler
