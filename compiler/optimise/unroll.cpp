#include "compiler/optimise/unroll.hpp"

#include "compiler/ir/evolution.hpp"
#include "compiler/ir/long_double.hpp"
#include "compiler/ir/math_functions.hpp"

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

void mark(Loop& loop, StringRef name) {
  LLVMContext& context = loop.getHeader()->getContext();
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {"llvm.loop.unroll."},
                                                {MDNode::get(context, MDString::get(context, name))}));
}

/// LLVM would forbid unrolling the result again, and a driver's compiler may well gain from that.
void mark_partial(Loop& loop, unsigned count) {
  LLVMContext& context = loop.getHeader()->getContext();
  const auto node = [&](StringRef name, Metadata* value) {
    return MDNode::get(context, {MDString::get(context, name), value});
  };
  MDNode* const no_remainder = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.runtime.disable"));
  loop.setLoopID(makePostTransformationMetadata(
      context, loop.getLoopID(), {"llvm.loop.unroll."},
      {node("llvm.loop.unroll.count", ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), count))),
       node("llvm.loop.unroll.followup_unrolled", no_remainder)}));
}

/// A loop that only loads spends its time waiting, and more copies let more of its loads wait together.
std::uint64_t most_copies(const Loop& loop, std::uint64_t trip_count) {
  if (trip_count == 0) return 4;
  const auto has = [&](auto test) {
    return any_of(loop.blocks(), [&](const BasicBlock* block) { return any_of(*block, test); });
  };
  return trip_count % 32 == 0 && has(IsaPred<LoadInst>) && !has(std::mem_fn(&Instruction::mayWriteToMemory)) ? 32 : 8;
}

/// Estimates the machine's instructions. An exact quotient or root has a branch, so its copies cannot overlap anyway.
std::uint64_t size_of(const Instruction& instruction) {
  using namespace PatternMatch;
  if (isa<PHINode, GetElementPtrInst, CastInst>(instruction)) return 0;
  const bool divides = instruction.getOpcode() == Instruction::FDiv || match(&instruction, m_Sqrt(m_Value()));
  return divides && !instruction.hasApproxFunc() && cast<FPMathOperator>(instruction).getFPAccuracy() == 0 ? 25 : 1;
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
      for (const Instruction& instruction : *block) body.size += size_of(instruction);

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
    const std::uint64_t count =
        std::min<std::uint64_t>(bit_floor(partial_budget / body.size), most_copies(loop, trip_count));
    if (count > 1) mark_partial(loop, count);
  }
  return {body.size, false};
}

void choose_for_all(Function& function, bool partial) {
  const DominatorTree dominators(function);
  LoopInfo loops(dominators);
  Evolution evolution(function, loops);
  for (Loop* loop : loops) choose(*loop, loops, *evolution, partial);
}

/// Whether only constants flow into the value, so that unrolling may fold it.
bool follows_from_constants(const Value* value) {
  SetVector<const Value*> sources(from_range, std::array{value});
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const auto* const instruction = dyn_cast<Instruction>(sources[next]);
    if (instruction == nullptr
            ? !isa<Constant>(sources[next])
            : isa<AllocaInst>(instruction) || (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction)))
      return false;
    if (instruction != nullptr) sources.insert_range(instruction->operand_values());
  }
  return true;
}

/// Whether the call is one of a function such as `expl`, whose software is long.
bool is_long_software(const Instruction& instruction) {
  const auto* const call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || !is_long_double(call->getType())) return false;
  StringRef name =
      isa<IntrinsicInst>(call) ? Intrinsic::getBaseName(call->getIntrinsicID()) : long_double_function(*call);
  name.consume_front("llvm.");
  return find_math_function(name).has_value();
}

}  // namespace

void choose_unrolling(Function& function) { choose_for_all(function, true); }

void choose_full_unrolling(Function& function) { choose_for_all(function, false); }

void unroll_long_double_loops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  MapVector<Loop*, SmallVector<const Instruction*>> found;
  for (const Instruction& instruction : instructions(function))
    if (is_long_double(instruction.getType()))
      if (Loop* loop = loops.getLoopFor(instruction.getParent())) found[loop].push_back(&instruction);
  for (const auto& [loop, values] : found) {
    if (all_of(values, follows_from_constants)) {
      mark(*loop, "llvm.loop.unroll.full");
    } else if (hasUnrollTransformation(loop) == TM_Unspecified && any_of(values, [](const Instruction* each) {
                 return is_long_software(*each) && !follows_from_constants(each);
               })) {
      mark(*loop, "llvm.loop.unroll.disable");
    }
  }
}

}  // namespace weft::compiler
