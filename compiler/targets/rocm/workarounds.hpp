// Works around the bugs of LLVM 22's AMDGPU back end.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/LegacyPassManager.h>

namespace weft::compiler {

/// A load that no store precedes goes through the scalar cache, which an acquire does not invalidate. LLVM counts no
/// fence as such a store, though another group may have written since. This puts a stand-in for one after each acquire.
void keep_later_loads_coherent(Function& entry);

/// The back end's passes, with a workaround beside each faulty one.
class PassesWithWorkarounds final : public llvm::legacy::PassManager {
 public:
  /// Sets `is_complete` once every workaround has found its place.
  explicit PassesWithWorkarounds(bool& is_complete) : is_complete_(is_complete) {}

  void add(llvm::Pass* pass) override;

 private:
  bool& is_complete_;
  llvm::StringSet<> placed_;
};

}  // namespace weft::compiler
