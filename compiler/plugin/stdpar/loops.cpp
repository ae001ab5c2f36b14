#include "compiler/plugin/stdpar/loops.hpp"

#include "compiler/ir/math_functions.hpp"

#include <llvm/Analysis/CFG.h>

namespace weft::compiler {
namespace {

class LoopFinder {
 public:
  bool may_loop(Function& function) {
    if (function.isDeclaration())
      return !function.isIntrinsic() && !function.doesNotReturn() && !find_math_function(function.getName());
    // A function that is met again while it is being searched recurses.
    if (const auto [known, is_new] = answers_.try_emplace(&function, true); !is_new) return known->second;
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
    FindFunctionBackedges(function, back_edges);
    const bool answer = !back_edges.empty() || any_of(all<CallBase>(function), [&](const CallBase* call) {
      return !call->doesNotReturn() && (callee_of(*call) == nullptr || may_loop(*callee_of(*call)));
    });
    return answers_[&function] = answer;
  }

 private:
  DenseMap<const Function*, bool> answers_;
};

}  // namespace

bool answer_loop_queries(Module& host) {
  Function* const query = host.getFunction("_ZN4weft6detail7builtin8may_loopEPFvPKvE");
  if (query == nullptr) return false;
  LoopFinder finder;
  for (User* user : make_early_inc_range(query->users())) {
    auto* const call = cast<CallInst>(user);
    replace(*call, ConstantInt::getBool(host.getContext(), finder.may_loop(*cast<Function>(call->getArgOperand(0)))));
  }
  return true;
}

}  // namespace weft::compiler
