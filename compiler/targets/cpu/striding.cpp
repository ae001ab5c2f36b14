#include "compiler/targets/cpu/striding.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/evolution.hpp"
#include "compiler/targets/cpu/accesses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace weft::compiler {
namespace {

/// Each of a loop's variables costs a load and a store at every yield.
constexpr std::size_t max_variables = 8;
/// In elements or bytes. A group's vectors stay within the cache over shorter steps.
constexpr std::uint64_t min_stride = 2048;

bool leaps(const SCEV* address, const Loop& loop, ScalarEvolution& evolution) {
  return SCEVExprContains(address, [&](const SCEV* part) {
    const auto* const counter = dyn_cast<SCEVAddRecExpr>(part);
    if (counter == nullptr || counter->getLoop() != &loop) return false;
    const auto* const step = dyn_cast<SCEVConstant>(counter->getStepRecurrence(evolution));
    return step == nullptr || step->getAPInt().abs().uge(min_stride);
  });
}

}  // namespace

SmallPtrSet<const BasicBlock*, 2> find_striding_loops(const Lanes& lanes, Function& function, LoopInfo& loops) {
  SmallPtrSet<const BasicBlock*, 2> headers;
  Evolution evolution(function, loops);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || range_size(loop->getHeader()->phis()) > max_variables) continue;
    bool strides = false, waits = false;
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& instruction : *block) {
        waits |= builtin_of(instruction) == Builtin::barrier;
        Value* const address = getLoadStorePointerOperand(&instruction);
        strides |= address != nullptr && is_consecutive(lanes, instruction) && !is_local_memory(address) &&
                   leaps(evolution->getSCEV(address), *loop, *evolution);
      }
    }
    if (strides && !waits) headers.insert(loop->getHeader());
  }
  return headers;
}

}  // namespace weft::compiler
