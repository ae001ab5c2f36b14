#include "compiler/targets/cpu/striding.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/targets/cpu/access_motion.hpp"
#include "compiler/targets/cpu/accesses.hpp"

namespace weft::compiler {
namespace {

/// Each of a loop's variables costs a load and a store at every yield.
constexpr std::size_t max_variables = 8;
}  // namespace

SmallPtrSet<const BasicBlock*, 2> find_striding_loops(const Lanes& lanes, const LoopInfo& loops) {
  SmallPtrSet<const BasicBlock*, 2> headers;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || range_size(loop->getHeader()->phis()) > max_variables) continue;
    bool strides = false, waits = false;
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& instruction : *block) {
        waits |= builtin_of(instruction) == Builtin::barrier;
        strides |= motion_of(instruction).leaps && is_consecutive(lanes, instruction);
      }
    }
    if (strides && !waits) headers.insert(loop->getHeader());
  }
  return headers;
}

}  // namespace weft::compiler
