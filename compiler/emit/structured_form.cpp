#include "compiler/emit/structured_form.hpp"

#include "compiler/legalise/loop_exits.hpp"
#include "compiler/optimise/branches.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {
namespace {

using Kind = Statement::Kind;

/// The deepest nesting that is emitted, well within what C compilers accept.
constexpr unsigned max_nesting = 64;

class Structurer {
 public:
  /// With `flat`, every block runs under a flag, and only loops nest.
  Structurer(Function& function, bool flat, bool returns_early = true)
      : dominators_(function), loops_(dominators_), flat_(flat), returns_early_(returns_early) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
      if (is_join(*block)) joins_[placed_after(*block)].push_back(block);
  }

  Sequence build() {
    Sequence body;
    place(*dominators_.getRoot(), body);
    prune(body);
    return body;
  }

 private:
  /// The blocks that control may be heading for when it runs off the end of a sequence.
  using Pending = SmallSetVector<BasicBlock*, 4>;

  bool only_returns(const BasicBlock& block) const {
    if (!returns_early_) return false;
    return isa<UnreachableInst>(block.front()) ||
           (isa<ReturnInst>(block.front()) && block.front().getNumOperands() == 0);
  }

  bool leaves_loop(const BasicBlock& from, const BasicBlock& to) const {
    const Loop* const loop = loops_.getLoopFor(&from);
    return loop != nullptr && !loop->contains(&to);
  }

  bool is_join(BasicBlock& block) const {
    if (block.isEntryBlock() || only_returns(block) || leaves_loop(**pred_begin(&block), block)) return false;
    return flat_ || (!loops_.isLoopHeader(&block) && block.hasNPredecessorsOrMore(2));
  }

  BasicBlock* placed_after(BasicBlock& block) const {
    if (!flat_) return dominators_.getNode(&block)->getIDom()->getBlock();
    const Loop* loop = loops_.getLoopFor(&block);
    if (loops_.isLoopHeader(&block)) loop = loop->getParentLoop();
    return loop != nullptr ? loop->getHeader() : dominators_.getRoot();
  }

  Pending place(BasicBlock& block, Sequence& out) {
    if (!loops_.isLoopHeader(&block)) return place_code(block, out);
    Statement loop{Kind::loop, &block};
    place_code(block, loop.body);
    out.push_back(std::move(loop));
    BasicBlock* const exit = loops_.getLoopFor(&block)->getUniqueExitBlock();
    return exit != nullptr ? place(*exit, out) : Pending();
  }

  Pending place_code(BasicBlock& block, Sequence& out) {
    const SmallVector<BasicBlock*> joins = joins_.lookup(&block);
    out.push_back({Kind::code, &block});
    for (BasicBlock* join : joins) out.push_back({Kind::clear_flag, join});
    Pending pending = place_terminator(block, out);
    for (BasicBlock* join : joins) {
      pending.remove(join);
      if (pending.empty()) {
        pending = place(*join, out);
      } else {
        flagged_.insert(join);
        Statement guarded{Kind::if_flag, join};
        pending.set_union(place(*join, guarded.body));
        out.push_back(std::move(guarded));
      }
    }
    return pending;
  }

  Pending place_terminator(BasicBlock& block, Sequence& out) {
    auto* const branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch == nullptr) {
      out.push_back(return_statement(block));
      return {};
    }
    if (branch->isUnconditional()) return follow(block, *branch->getSuccessor(0), out);

    Statement choice{.kind = Kind::if_condition, .value = branch->getCondition()};
    Pending pending = follow(block, *branch->getSuccessor(0), choice.body);
    const Pending other = follow(block, *branch->getSuccessor(1), choice.otherwise);
    if (other.empty() && (!pending.empty() || choice.otherwise.size() < choice.body.size())) swap_arms(choice);
    // After an arm that never falls through, the other needs no nesting.
    Sequence rest = pending.empty() || other.empty() ? std::exchange(choice.otherwise, {}) : Sequence();
    out.push_back(std::move(choice));
    std::ranges::move(rest, std::back_inserter(out));
    pending.set_union(other);
    return pending;
  }

  Pending follow(BasicBlock& from, BasicBlock& to, Sequence& out) {
    if (isa<PHINode>(to.front())) out.push_back({Kind::assign_phis, &to, &from});
    Pending pending;
    if (leaves_loop(from, to)) {
      out.push_back({Kind::break_loop});
    } else if (only_returns(to)) {
      out.push_back(return_statement(to));
    } else if (dominators_.dominates(&to, &from)) {
      pending.insert(&to);
    } else if (is_join(to)) {
      out.push_back({Kind::set_flag, &to});
      pending.insert(&to);
    } else {
      pending = place(to, out);
    }
    return pending;
  }

  static Statement return_statement(BasicBlock& block) {
    Type* const result = block.getParent()->getReturnType();
    if (result->isVoidTy()) return {Kind::return_value};
    auto* const last = dyn_cast<ReturnInst>(block.getTerminator());
    return {.kind = Kind::return_value, .value = last != nullptr ? last->getReturnValue() : UndefValue::get(result)};
  }

  static void swap_arms(Statement& choice) {
    std::swap(choice.body, choice.otherwise);
    choice.expected = !choice.expected;
  }

  /// Drops the flags that nothing tests.
  void prune(Sequence& sequence) const {
    erase_if(sequence, [&](const Statement& statement) {
      return (statement.kind == Kind::clear_flag || statement.kind == Kind::set_flag) &&
             !flagged_.contains(statement.block);
    });
    for (Statement& statement : sequence) {
      prune(statement.body);
      prune(statement.otherwise);
      if (statement.kind == Kind::if_condition && statement.body.empty()) swap_arms(statement);
    }
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  bool flat_, returns_early_;
  DenseMap<BasicBlock*, SmallVector<BasicBlock*>> joins_;  ///< in reverse post-order
  SmallPtrSet<BasicBlock*, 16> flagged_;
};

unsigned depth_of(const Sequence& sequence) {
  unsigned depth = 0;
  for (const Statement& statement : sequence)
    depth = std::max({depth, depth_of(statement.body) + 1, depth_of(statement.otherwise) + 1});
  return depth;
}

}  // namespace

Sequence nest(Function& function, Optimiser& optimiser) {
  removeUnreachableBlocks(function);
  make_reducible(function, optimiser);
  unify_loop_exits(function, optimiser);
  return Structurer(function, false).build();
}

StructuredForm structure(Function& function, bool returns_early) {
  StructuredForm form{Structurer(function, false, returns_early).build(), {}};
  const bool flat = depth_of(form.body) > max_nesting;
  if (flat) form.body = Structurer(function, true, returns_early).build();
  for (Instruction& instruction : instructions(function))
    if (isa<PHINode>(instruction) ||
        (flat && !isa<AllocaInst>(instruction) && instruction.isUsedOutsideOfBlock(instruction.getParent())))
      form.variables.insert(&instruction);
  return form;
}

}  // namespace weft::compiler
