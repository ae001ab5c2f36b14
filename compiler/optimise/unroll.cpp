#include "compiler/optimise/unroll.hpp"

#include "compiler/ir/evolution.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace weft::compiler {
namespace {

// The budgets count instructions after unrolling.
constexpr std::uint64_t full_budget = 1200;
constexpr std::uint64_t register_array_budget = 8000;
constexpr std::uint64_t partial_budget = 400;

/// The registers that one thread can have. A larger array stays in memory whatever is unrolled.
constexpr std::uint64_t register_file_bytes = 1024;

bool indexes_private_array(const Loop& loop) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& instruction) {
      const Value* const address = getLoadStorePointerOperand(&instruction);
      if (address == nullptr || loop.isLoopInvariant(address)) return false;
      const auto* const array = dyn_cast<AllocaInst>(getUnderlyingObject(address));
      return array != nullptr && *array->getAllocationSize(array->getDataLayout()) <= register_file_bytes;
    });
  });
}

void mark(Loop& loop, StringRef name, ArrayRef<Metadata*> values = {}) {
  LLVMContext& context = loop.getHeader()->getContext();
  SmallVector<Metadata*> operands{MDString::get(context, name)};
  append_range(operands, values);
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."},
                                                {MDNode::get(context, operands)}));
}

struct Unrolled {
  std::uint64_t size = 0;
  bool straight = true;  ///< no loop is left
};

/// Marks the loop and its inner loops for unrolling, innermost first, and returns its size afterwards. A loop that
/// indexes a small private array gets a larger budget, since unrolling lets the array live in registers.
Unrolled choose(Loop& loop, const LoopInfo& loops, ScalarEvolution& evolution, bool partial) {
  Unrolled body;
  for (Loop* inner : loop) {
    const Unrolled part = choose(*inner, loops, evolution, partial);
    body.size += part.size;
    body.straight &= part.straight;
  }
  for (const BasicBlock* block : loop.blocks())
    if (loops.getLoopFor(block) == &loop)
      body.size += count_if(*block, [](const Instruction& i) { return !isa<PHINode, GetElementPtrInst, CastInst>(i); });

  const std::uint64_t trip_count = evolution.getSmallConstantTripCount(&loop);
  if (const TransformationMode pragma = hasUnrollTransformation(&loop); pragma != TM_Unspecified)
    return pragma == TM_ForcedByUser && trip_count != 0 ? Unrolled{body.size * trip_count, body.straight}
                                                        : Unrolled{body.size, false};

  const std::uint64_t budget = indexes_private_array(loop) ? register_array_budget : body.straight ? full_budget : 0;
  if (trip_count != 0 && body.size * trip_count <= budget) {
    mark(loop, "llvm.loop.unroll.full");
    return {body.size * trip_count, body.straight};
  }
  if (partial && body.straight && !isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop))) {
    const std::uint64_t count = std::min<std::uint64_t>(bit_floor(partial_budget / body.size), trip_count != 0 ? 8 : 4);
    if (count > 1)
      mark(loop, "llvm.loop.unroll.count",
           {ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(loop.getHeader()->getContext()), count))});
  }
  return {body.size, false};
}

void choose_for_all(Function& function, bool partial) {
  const DominatorTree dominators(function);
  LoopInfo loops(dominators);
  Evolution evolution(function, loops);
  for (Loop* loop : loops) choose(*loop, loops, *evolution, partial);
}

}  // namespace

void choose_unrolling(Function& function) { choose_for_all(function, true); }

void choose_full_unrolling(Function& function) { choose_for_all(function, false); }

void unroll_long_double_loops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  SetVector<Loop*> found;
  for (const Instruction& instruction : instructions(function))
    if (instruction.getType()->isFloatingPointTy() && instruction.getType()->getPrimitiveSizeInBits() > 64)
      if (Loop* loop = loops.getLoopFor(instruction.getParent())) found.insert(loop);
  for (Loop* loop : found) mark(*loop, "llvm.loop.unroll.full");
}

}  // namespace weft::compiler
