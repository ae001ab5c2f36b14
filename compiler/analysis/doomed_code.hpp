// Finds the code that can only end in a failure.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Knows which blocks of a module are doomed: every path from them ends in `throw`, `abort` or the like, or in a call
/// of a function whose first block is doomed. A block from which a thread may loop forever is not doomed.
class DoomedCode {
 public:
  bool is_doomed(BasicBlock& block);

  /// Whether the function has a body, and can only fail.
  bool always_fails(Function* function);

  /// Returns the block's first call that can only fail, or null.
  CallInst* failing_call(BasicBlock& block);

  /// Drops what is known about the function, after its blocks have changed.
  void forget(const Function& function) { functions_.erase(&function); }

 private:
  struct Blocks {
    DenseMap<const BasicBlock*, CallInst*> failing;
    SmallPtrSet<const BasicBlock*, 8> doomed;
  };

  const Blocks& blocks_of(Function& function);

  std::map<const Function*, Blocks> functions_;
};

}  // namespace weft::compiler
