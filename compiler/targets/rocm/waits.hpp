// Keeps the waits that barriers and fences need.
#pragma once

#include <llvm/IR/LegacyPassManager.h>

namespace weft::compiler {

/// The back end's passes, with one more that forbids dropping the waits for memory that order accesses.
///
/// LLVM 22 drops such a wait if nothing is pending when it first comes to it, which in a loop is before
/// it has seen the stores of the previous turn:
///
///   loop:  (no s_waitcnt)  s_barrier;  ds_read ...;  ds_write ...;  s_branch loop
class PassesKeepingWaits final : public llvm::legacy::PassManager {
 public:
  /// Sets `added` when the extra pass has found its place.
  explicit PassesKeepingWaits(bool& added) : added_(added) {}

  void add(llvm::Pass* pass) override;

 private:
  bool& added_;
};

}  // namespace weft::compiler
