// The conditions on a kernel's arguments that must hold for a piece of it to run.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

struct Condition {
  image::Guard guard;
  /// True if the guard compares the field with a constant, as the test of a union's tag does. False if it only says
  /// that the field is not zero, as follows from `i < field`.
  bool tests_tag;

  friend bool operator==(const Condition&, const Condition&) = default;
};

using Conditions = SmallVector<Condition, 2>;

/// Derives guards on the argument block from branch conditions. It omits conditions that a `Guard` cannot express.
class GuardFinder {
 public:
  explicit GuardFinder(Function& entry) : arguments_(*entry.getArg(0)), dominators_(entry) {}

  Conditions to_reach(BasicBlock* block);
  void add_for_edge(BasicBlock* from, BasicBlock* to, Conditions& conditions) const;
  void add_for(Value* condition, bool outcome, Conditions& conditions) const;

 private:
  std::optional<image::Guard> field(Value* value) const;
  void add_comparison(Value* left, CmpInst::Predicate predicate, Value* right, Conditions& conditions) const;

  Argument& arguments_;
  DominatorTree dominators_;
  DenseMap<BasicBlock*, Conditions> known_;
};

}  // namespace weft::compiler
