// The order in which a kernel's blocks run when its threads must stay together.
#pragma once

#include "compiler/convergence/scope.hpp"
#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Whether a block order covers the paths of failing threads, or leaves them to a later pass.
enum class Failures : std::uint8_t { ignored, handled };

/// A topological order, ignoring back edges, in which each loop's blocks stand together. A block without a collective
/// comes as early as it can, so the code that a thread runs on its way to `return` comes before the others' next
/// barrier, even if that is inside a loop. Shared paths to a failure come last, and then the one block that returns.
///
/// Blocks that can only end in an ignored failure have no position.
class BlockOrder {
 public:
  /// Normalises the function before ordering it: each collective and each conditional branch gets a block of its own,
  /// as do the entry edge and the back edge of each loop that has collectives.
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
  /// Whether every path from `position` ends in a failure, with no collective on the way.
  bool only_fails(unsigned position) const { return !continuing_.contains(blocks_[position]); }
  /// The block with the `thread_exit` builtin, if failures are handled.
  unsigned failure_exit() const { return positions_.at(failure_exit_); }

  /// Whether the branch decides which collective comes next, or whether one does.
  bool chooses_collective(unsigned position) const;
  /// Whether a thread's next collective after `position`, if it has one, is always the same one, with no loop on the
  /// way.
  bool leads_straight_to_collective(unsigned position) const;

  /// Whether threads only compute and write shared memory between the collective at `position` and the next one.
  bool only_writes_after(unsigned position) const;

  /// Whether the block is the header of a loop that has collectives.
  bool is_loop_header(unsigned position) const { return latches_.contains(position); }
  /// Whether the block is the preheader or the latch of a loop that has collectives.
  bool jumps_to_loop_header(unsigned position) const;
  /// Returns the header of the innermost loop with collectives whose range of positions includes `first` and `last`.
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
  Blocks synchronising_;   ///< blocks that reach a collective
  Blocks continuing_;      ///< blocks that reach a collective or the return
  Blocks in_plain_loops_;  ///< blocks in a loop without collectives
  std::vector<BasicBlock*> blocks_;
  DenseMap<const BasicBlock*, unsigned> positions_;
  std::map<unsigned, unsigned> latches_;  ///< by the position of the header
  /// For each position: the next collective, loop header or branch between collectives; null if there is none.
  std::vector<const BasicBlock*> next_stops_;
};

}  // namespace weft::compiler
