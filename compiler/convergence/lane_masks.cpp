#include "compiler/convergence/lane_masks.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

constexpr StringLiteral partial_attribute = "weft.partial";

bool names_every_lane(const Value& mask, unsigned subgroup_size) {
  const auto* const known = dyn_cast<ConstantInt>(&mask);
  return known != nullptr && known->getValue().countr_one() >= (subgroup_size != 0 ? subgroup_size : 64);
}

}  // namespace

void drop_lane_masks(Function& entry, const KernelInfo& info, Optimiser& optimiser) {
  constexpr std::pair<Builtin, Builtin> pairs[] = {{Builtin::masked_barrier, Builtin::subgroup_barrier},
                                                   {Builtin::masked_shuffle, Builtin::shuffle},
                                                   {Builtin::masked_ballot, Builtin::ballot}};
  if (all_of(make_first_range(pairs), [&](Builtin masked) { return calls_of(entry, masked).empty(); })) return;
  // Code for another target, which has only just been dropped, may have kept a constant mask in memory.
  optimiser.settle_constants(entry);
  for (const auto [masked, ordinary] : pairs) {
    for (CallInst* call : calls_of(entry, masked)) {
      SmallVector<Value*> arguments(call->args());
      const Value& mask = *arguments.pop_back_val();
      IRBuilder<> builder(call);
      CallInst* const collective = emit(builder, ordinary, arguments);
      if (!names_every_lane(mask, info.fixed_subgroup_size))
        collective->addFnAttr(Attribute::get(entry.getContext(), partial_attribute));
      replace(*call, call->getType()->isVoidTy() ? nullptr : collective);
    }
  }
}

bool is_partial(const CallInst& collective) { return collective.hasFnAttr(partial_attribute); }

}  // namespace weft::compiler
