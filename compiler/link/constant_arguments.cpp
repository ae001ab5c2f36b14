#include "compiler/link/constant_arguments.hpp"

namespace weft::compiler {
namespace {

constexpr std::size_t max_copies = 4;

using Constants = SmallVector<Value*, 2>;

SmallVector<CallInst*> calls_to(Function& function) {
  return map_to_vector(function.users(), [](User* user) { return cast<CallInst>(user); });
}

}  // namespace

SmallVector<Function*> specialise_for_constants(Function& dispatcher, Optimiser& optimiser) {
  const SmallVector<CallInst*> calls = calls_to(dispatcher);
  const auto places = filter_to_vector(seq<unsigned>(dispatcher.arg_size()), [&](unsigned place) {
    return all_of(calls, [&](const CallInst* call) { return isa<ConstantInt>(call->getArgOperand(place)); });
  });
  const auto constants_of = [&](const CallInst* call) -> Constants {
    return map_to_vector<2>(places, [&](unsigned place) { return call->getArgOperand(place); });
  };
  SmallVector<Constants> combinations;
  for (const CallInst* call : calls)
    if (combinations.size() <= max_copies && !is_contained(combinations, constants_of(call)))
      combinations.push_back(constants_of(call));
  if (places.empty() || calls.size() < 2 || combinations.size() > max_copies) return {};

  SmallVector<Function*> copies;
  std::size_t size = 0;
  for (const Constants& constants : combinations) {
    ValueToValueMapTy unused;
    Function& copy = *copies.emplace_back(CloneFunction(&dispatcher, unused));
    for (const auto [place, constant] : zip(places, constants)) copy.getArg(place)->replaceAllUsesWith(constant);
    optimiser.settle_constants(copy);
    size += copy.getInstructionCount();
  }
  if (2 * size > 3 * dispatcher.getInstructionCount()) {
    for (Function* copy : copies) copy->eraseFromParent();
    return {};
  }
  for (CallInst* call : calls_to(dispatcher))
    call->setCalledFunction(copies[find(combinations, constants_of(call)) - combinations.begin()]);
  dispatcher.deleteBody();
  return copies;
}

}  // namespace weft::compiler
