#include "compiler/analysis/dynamic_shared_accesses.hpp"

#include "compiler/analysis/guards.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/shared_memory.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/PostDominators.h>

namespace weft::compiler {
namespace {

using namespace PatternMatch;

/// Bounds the number of accesses that the runtime checks at each launch.
constexpr std::size_t max_accesses = 8;
constexpr int max_depth = 8;

class FirstThread {
 public:
  explicit FirstThread(Function& entry)
      : guards_(entry), dominators_(entry), loops_(dominators_), post_dominators_(entry) {}

  /// Returns conditions that suffice for the grid's first thread to reach `block`, or nothing if guards cannot express
  /// them.
  std::optional<Conditions> to_reach(BasicBlock* block) {
    Conditions conditions;
    for (DomTreeNode* node = dominators_.getNode(block); node != nullptr; node = node->getIDom()) {
      if (node->getIDom() == nullptr) return conditions;
      BasicBlock *const from = node->getIDom()->getBlock(), *const to = node->getBlock();
      if (post_dominators_.dominates(to, from)) continue;
      const auto* const branch = dyn_cast<BranchInst>(from->getTerminator());
      if (branch == nullptr || !branch->isConditional() || !is_contained(successors(from), to)) break;
      branching_ = from;
      const bool outcome = branch->getSuccessor(0) == to;
      const bool is_assertion = isa<UnreachableInst>(branch->getSuccessor(outcome ? 1 : 0)->getTerminator());
      if (!is_assertion && !require(branch->getCondition(), outcome, conditions)) break;
    }
    return std::nullopt;
  }

 private:
  /// Evaluates `value` for the grid's first thread, in the first iteration of each loop around the branch. Returns
  /// `value` itself if the result is not a constant.
  Value* fold(Value* value, int depth = 0) {
    auto* const instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || depth == max_depth) return value;
    if (const auto builtin = builtin_of(*value))
      return is_contained({Builtin::local_id, Builtin::group_id}, *builtin) ? Constant::getNullValue(value->getType())
                                                                            : value;
    Value* folded = nullptr;
    if (auto* merge = dyn_cast<PHINode>(value); merge != nullptr && merge->getNumIncomingValues() == 2) {
      const Loop* const loop = loops_.getLoopFor(merge->getParent());
      if (loop == nullptr || !loop->contains(branching_)) return value;
      for (const unsigned back_edge : {0, 1})
        if (dominators_.dominates(merge->getParent(), merge->getIncomingBlock(back_edge)))
          folded = fold(merge->getIncomingValue(1 - back_edge), depth + 1);
    } else if (isa<BinaryOperator, CastInst, ICmpInst>(value)) {
      const auto operands = map_to_vector(instruction->operands(), [&](Value* each) { return fold(each, depth + 1); });
      folded = simplifyInstructionWithOperands(instruction, operands, {instruction->getDataLayout()});
    }
    return isa_and_present<ConstantInt>(folded) ? folded : value;
  }

  bool require(Value* condition, bool outcome, Conditions& conditions) {
    Value *left = nullptr, *right = nullptr;
    if (const auto* known = dyn_cast<ConstantInt>(fold(condition))) return known->isOne() == outcome;
    if (outcome ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
      return require(left, outcome, conditions) && require(right, outcome, conditions);

    Conditions found;
    if (const auto* comparison = dyn_cast<ICmpInst>(condition)) {
      const unique_value folded(
          new ICmpInst(comparison->getPredicate(), fold(comparison->getOperand(0)), fold(comparison->getOperand(1))));
      guards_.add_for(folded.get(), outcome, found);
    } else {
      guards_.add_for(condition, outcome, found);
    }
    // Only a comparison with a constant makes a guard that is sufficient as well as necessary.
    if (found.size() != 1 || !found.front().tests_tag) return false;
    conditions.push_back(found.front());
    return true;
  }

  GuardFinder guards_;
  DominatorTree dominators_;
  LoopInfo loops_;
  PostDominatorTree post_dominators_;
  const BasicBlock* branching_ = nullptr;  ///< where values are folded
};

bool accesses(const Instruction& instruction, const GlobalVariable& memory) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return false;
  return getUnderlyingObject(instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0)) == &memory;
}

}  // namespace

void find_dynamic_shared_accesses(Function& entry, image::Variant& variant) {
  const GlobalVariable* const memory = entry.getParent()->getNamedGlobal(dynamic_shared_name);
  if (memory == nullptr) return;
  FirstThread thread(entry);
  std::vector<std::vector<image::Guard>>& found = variant.dynamic_shared_accesses;
  for (BasicBlock& block : entry) {
    if (none_of(block, [&](const Instruction& each) { return accesses(each, *memory); })) continue;
    const std::optional<Conditions> conditions = thread.to_reach(&block);
    if (!conditions) continue;
    std::vector<image::Guard> guards;
    for (const Condition& condition : *conditions) guards.push_back(condition.guard);
    if (guards.empty()) return found.assign(1, guards);
    if (found.size() < max_accesses && !is_contained(found, guards)) found.push_back(std::move(guards));
  }
}

}  // namespace weft::compiler
