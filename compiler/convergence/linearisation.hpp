// Plans one path through a kernel that all threads of a group or subgroup can take together. It is partial
// control-flow linearisation (Moll and Hack, 2018), applied only as far as collectives need it.
//
// Each thread waits at some block. The threads walk the block order together, and those that wait at a block are
// *active* there and run it. The others are carried along, and execute only the collectives. A branch stays a branch
// for all of them if it is uniform and inactive threads can compute its condition too.
#pragma once

#include "compiler/convergence/block_order.hpp"

namespace weft::compiler {

/// Whether any thread may speculate the instruction. For an unsigned division, the caller must make the divisor
/// nonzero.
bool can_speculate(const Instruction& instruction);

/// A piece of the common path. Positions are those of the `BlockOrder`.
struct PathSegment {
  enum class Kind : std::uint8_t {
    code,        ///< blocks without collectives, through which each active thread takes its own way
    collective,  ///< executed by all threads
    branch,      ///< followed by all threads
    loop_edge,   ///< the jump into, or round, a loop that has collectives
  };

  Kind kind = Kind::code;
  unsigned first = 0, last = 0;
  /// The blocks of the segment at which threads may be waiting.
  SmallVector<unsigned, 2> entries = {};
  /// Whether every thread is at one of `entries`, after the votes that `failing` and `if_none_active` ask for.
  bool all_active = false;

  /// The blocks at which failed threads may be waiting. Threads vote on whether any is there, and if so all go to
  /// `if_failed`. A `code` segment has no vote, and only the failed threads go to `if_failed`.
  SmallVector<unsigned, 2> failing = {};
  unsigned if_failed = 0;
  /// If set, threads vote on whether any is active, and jump to this position if none is.
  std::optional<unsigned> if_none_active = {};
  /// Whether a thread may miss this collective and go on to another.
  bool may_be_missed = false;

  /// The position of the next segment, or one for each successor of a branch. Empty if no thread continues.
  SmallVector<unsigned, 2> next = {};
};

class Linearisation {
 public:
  explicit Linearisation(const BlockOrder& order);

  const BlockOrder& order() const { return order_; }
  ArrayRef<PathSegment> segments() const { return segments_; }

  /// Returns the first segment that needs predication, or null if the threads already reach every collective together.
  const PathSegment* first_divergent_segment() const;

  /// Whether inactive threads have the value too, or can recompute it from values that they have.
  bool is_available(const Value& value) const;
  /// Whether inactive threads have the value, because all threads execute its instruction.
  bool is_defined_for_all(const Value& value) const;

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
  /// Moves the blocks at which failed threads wait from `threads` to `segment.failing`, and returns them.
  std::set<unsigned> take_failing(PathSegment& segment, Threads& threads) const;
  PathSegment code_segment(unsigned first, Threads threads);
  /// Builds the segment for a collective, branch or loop edge, which all threads execute, and decides which votes it
  /// needs.
  PathSegment common_segment(PathSegment::Kind kind, unsigned position, Threads threads);
  PathSegment::Kind kind_at(unsigned position, const Threads& threads) const;
  bool needs_vote(PathSegment::Kind kind, unsigned position, const Threads& threads) const;
  bool proves_all_active(unsigned branch) const;
  void note_activity(unsigned position, const Threads& threads);
  unsigned jump(const Threads& threads);
  void find_available_values();

  const BlockOrder& order_;
  DenseSet<const Value*> divergent_, unavailable_;
  /// The blocks that may run while some threads are elsewhere. Like `back_edges_`, the set only grows from one walk to
  /// the next.
  std::set<unsigned> partial_;
  std::map<unsigned, Threads> back_edges_, arrivals_;
  std::vector<PathSegment> segments_;
  bool changed_ = true;
};

}  // namespace weft::compiler
