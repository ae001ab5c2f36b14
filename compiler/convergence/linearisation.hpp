// Plans one path through a kernel that all threads of a group or subgroup can take together. It is partial
// control-flow linearisation (Moll and Hack, 2018), applied only as far as collectives need it.
//
// Each thread waits at some block. The threads walk the block order together, and those that wait at a block are
// *active* there and run it. The others are carried along, and execute only the collectives. A branch stays a branch
// for all of them if it is uniform and inactive threads can compute its condition too.
#pragma once

#include "compiler/convergence/block_order.hpp"

namespace weft::compiler {

/// Whether a thread may execute it on any operands. An unsigned division must get a divisor that is not zero.
bool is_harmless(const Instruction& instruction);

/// A piece of the common path. Positions are those of the `BlockOrder`.
struct Step {
  enum class Kind : std::uint8_t {
    code,        ///< blocks without collectives, through which each active thread takes its own way
    collective,  ///< executed by all threads
    branch,      ///< followed by all threads
    loop_edge,   ///< the jump into, or round, a loop that has collectives
  };

  Kind kind = Kind::code;
  unsigned first = 0, last = 0;
  /// The blocks of the step at which threads may be waiting.
  SmallVector<unsigned, 2> entries = {};
  /// Whether every thread is at one of the entries, once the two votes below have been taken.
  bool all_active = false;

  /// If not empty: threads vote on whether any waits at one of these blocks, and so has failed. All then go to
  /// `if_failed`. After a step of code there is no vote, and only those threads go there.
  SmallVector<unsigned, 2> failing = {};
  unsigned if_failed = 0;
  /// If set: threads vote on whether any is active, and go there if none is.
  std::optional<unsigned> if_none_active = {};
  /// Whether a thread may miss this collective and go on to another.
  bool may_be_missed = false;

  /// The next step, or one for each successor of a branch. Empty if no thread goes on.
  SmallVector<unsigned, 2> next = {};
};

class Linearisation {
 public:
  explicit Linearisation(const BlockOrder& order);

  const BlockOrder& order() const { return order_; }
  ArrayRef<Step> steps() const { return steps_; }

  /// Null if the threads reach every collective together as the kernel stands.
  const Step* first_divergent_step() const;

  /// Whether inactive threads hold the value too, or can compute it from what they hold.
  bool is_available(const Value& value) const;
  /// Whether they hold it: all threads execute its instruction.
  bool is_held(const Value& value) const;

 private:
  /// What is known of the threads at one point of the path.
  struct Threads {
    std::set<unsigned> waiting;    ///< each thread is at one of these blocks
    std::set<unsigned> witnesses;  ///< at least one thread is at one of these
    bool owes_vote = false;        ///< all may have left the loop, and the next collective must find that out

    bool merge(const Threads& other);
    void move(unsigned from, ArrayRef<unsigned> to);
  };

  void walk();
  /// Moves the blocks at which failed threads wait from `threads` to the step, and gives them.
  std::set<unsigned> take_failing(Step& step, Threads& threads) const;
  Step plan_code(unsigned first, Threads threads);
  Step plan_stop(Step::Kind kind, unsigned position, Threads threads);
  Step::Kind kind_at(unsigned position, const Threads& threads) const;
  bool needs_vote(Step::Kind kind, unsigned position, const Threads& threads) const;
  bool proves_all_active(unsigned branch) const;
  void note_activity(unsigned position, const Threads& threads);
  unsigned jump(const Threads& threads);
  void find_available_values();

  const BlockOrder& order_;
  DenseSet<const Value*> divergent_, unavailable_;
  /// The blocks that may run while some threads are elsewhere. It only grows from one walk to the next, as do
  /// `back_edges_`.
  std::set<unsigned> partial_;
  std::map<unsigned, Threads> back_edges_, arrivals_;
  std::vector<Step> steps_;
  bool changed_ = true;
};

}  // namespace weft::compiler
