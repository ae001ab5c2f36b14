// Which values and branches of a function differ among the threads of one vector.
#pragma once

#include "compiler/emit/structured_form.hpp"
#include "compiler/targets/cpu/lane_pattern.hpp"

#include <unordered_map>

namespace weft::compiler {

/// An optimistic fixed point over the structured form, in the order in which the vector code will run.
class Divergence {
 public:
  /// Analyses `function`. Divergence starts at the `subgroup_lane` builtin, and at the parameters if `parameters_vary`.
  Divergence(Function& function, const Sequence& form, unsigned width, bool parameters_vary);

  const LanePattern& pattern_of(const Value* value) const;

  /// Whether lanes may take different arms of an `if`, or leave a loop in different iterations.
  bool diverges(const Statement& statement) const { return divergent_.contains(&statement); }

  /// Whether lanes may reach the block separately, so that each takes its phis under a mask.
  bool is_mixed(const BasicBlock& block) const { return mixed_.contains(&block); }

 private:
  /// The innermost divergent arm around a statement, or null.
  using Context = const Sequence*;

  void visit(const Sequence& sequence, Context context);
  void visit(const Statement& statement, Context context);
  void arrive(const BasicBlock& block, Context context);
  void lower(const Value& value, const LanePattern& pattern);

  unsigned width_;
  std::unordered_map<const Value*, LanePattern> patterns_;
  SmallPtrSet<const Statement*, 16> divergent_;
  SmallPtrSet<const BasicBlock*, 16> mixed_;
  /// The contexts from which lanes jump to each block.
  DenseMap<const BasicBlock*, SmallPtrSet<Context, 2>> departures_;
  std::pair<const Statement*, Context> loop_ = {};  ///< the innermost loop, and its context
  bool changed_ = true;
};

}  // namespace weft::compiler
