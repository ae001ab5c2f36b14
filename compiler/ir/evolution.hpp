// Owns LLVM's ScalarEvolution together with the analyses that it depends on.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

namespace weft::compiler {

class Evolution {
 public:
  Evolution(Function& function, LoopInfo& loops)
      : dominators_(function),
        functions_(function.getParent()->getTargetTriple()),
        library_(functions_),
        assumptions_(function),
        evolution_(function, library_, assumptions_, dominators_, loops) {}

  ScalarEvolution& operator*() { return evolution_; }
  ScalarEvolution* operator->() { return &evolution_; }

 private:
  DominatorTree dominators_;
  TargetLibraryInfoImpl functions_;
  TargetLibraryInfo library_;
  AssumptionCache assumptions_;
  ScalarEvolution evolution_;
};

}  // namespace weft::compiler
