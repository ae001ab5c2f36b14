// Works around the faults of LLVM 22's AMDGPU back end.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/LegacyPassManager.h>

namespace weft::compiler {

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
