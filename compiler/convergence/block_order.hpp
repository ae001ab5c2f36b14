// The order in which a kernel's blocks run when its threads must stay together.
#pragma once

#include "compiler/convergence/scope.hpp"
#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Who handles a thread that fails: a later pass, or the one that asks for this order.
enum class Failures : std::uint8_t { ignored, handled };

/// A topological order, but for back edges, in which each loop's blocks stand together. A block without a collective
/// comes as early as it can, so the code that a thread runs on its way to `return` comes before the others' next
/// barrier, even if that is inside a loop. Shared paths to a failure come last, and then the one block that returns.
///
/// Blocks that can only end in an ignored failure have no position.
class BlockOrder {
 public:
  /// First gives each collective and each conditional branch a block of its own. So do the jumps into and round a loop
  /// that has collectives.
  BlockOrder(Function& function, Scope scope, Failures failures, Optimiser& optimiser);

  Function& function() const { return function_; }
  Scope scope() const { return scope_; }
  Failures failures() const { return failures_; }

  BasicBlock& operator[](unsigned position) const { return *blocks_[position]; }
  std::optional<unsigned> position_of(const BasicBlock* block) const;
  /// The positions of the block's successors, less those that have none.
  SmallVector<unsigned, 2> successors_of(unsigned position) const;

  /// The block's collective, or null.
  CallInst* collective_at(unsigned position) const;
  bool reaches_collective(unsigned position) const { return synchronising_.contains(blocks_[position]); }
  /// Whether every path from there ends in a failure, with no collective on the way.
  bool only_fails(unsigned position) const { return !going_on_.contains(blocks_[position]); }
  /// The block with the `thread_exit` builtin, if failures are handled.
  unsigned failure_exit() const { return positions_.at(failure_exit_); }

  /// Whether the branch decides which collective comes next, or whether one does.
  bool chooses_collective(unsigned position) const;
  /// Whether a thread's next collective from there, if it has one, is always the same one, with no loop on the way.
  bool leads_straight_to_collective(unsigned position) const;

  /// Whether threads only compute and write shared memory from the collective there up to the next one.
  bool only_writes_after(unsigned position) const;

  // These three concern only loops that have collectives.
  bool is_loop_header(unsigned position) const { return latches_.contains(position); }
  /// Whether the block is the preheader or the latch.
  bool jumps_to_loop_header(unsigned position) const;
  /// The header of the innermost loop whose stretch of the order holds both positions.
  std::optional<unsigned> loop_around(unsigned first, unsigned last) const;

 private:
  using Blocks = SmallPtrSet<const BasicBlock*, 16>;

  void normalise(Optimiser& optimiser);
  bool has_collective(const Loop& loop) const;
  void sort(const LoopInfo& loops, const Blocks& included);
  void find_next_collectives();

  Function& function_;
  Scope scope_;
  Failures failures_;
  BasicBlock* failure_exit_ = nullptr;
  Blocks synchronising_;   ///< those that reach a collective
  Blocks going_on_;        ///< those that reach a collective or the return
  Blocks in_plain_loops_;  ///< those in a loop without collectives
  std::vector<BasicBlock*> blocks_;
  DenseMap<const BasicBlock*, unsigned> positions_;
  std::map<unsigned, unsigned> latches_;  ///< by the position of the header
  /// For each position: the next collective, loop header or branch between collectives; null if there is none.
  std::vector<const BasicBlock*> next_stops_;
};

}  // namespace weft::compiler
