#include "compiler/link/argument_origins.hpp"

namespace weft::compiler {

Origin Origin::merged(Origin other) const {
  if (kind == Kind::none) return other;
  if (other.kind == Kind::none) return *this;
  return index == other.index ? Origin{std::max(kind, other.kind), index} : Origin{Kind::any};
}

Origin origin_of(const Value* value, const Origins& known) {
  SetVector<const Value*> sources(from_range, std::array{value});
  Origin origin;
  bool is_moved = false;
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const Value* const source = sources[next];
    if (const auto found = known.find(source); found != known.end()) {
      origin = origin.merged(found->second);
    } else if (const auto* step = dyn_cast<GetElementPtrInst>(source)) {
      sources.insert(step->getPointerOperand());
      is_moved = true;
    } else if (isa<PHINode, SelectInst>(source)) {
      sources.insert_range(drop_begin(cast<User>(source)->operand_values(), isa<SelectInst>(source) ? 1 : 0));
    } else {
      return {Origin::Kind::any};
    }
  }
  if (is_moved && origin.kind == Origin::Kind::equal) origin.kind = Origin::Kind::within;
  return origin;
}

Origins find_argument_origins(ArrayRef<Function*> functions) {
  Origins origins;
  for (Function* function : functions) {
    for (const Argument& parameter : function->args()) {
      // Inside the function, a `byval` parameter is the address of a copy.
      origins[&parameter] = parameter.hasByValAttr()        ? Origin{Origin::Kind::any}
                            : function == functions.front() ? Origin{Origin::Kind::equal, parameter.getArgNo()}
                                                            : Origin{};
    }
  }
  SmallVector<CallInst*> calls;
  for (Function* function : functions)
    copy_if(all<CallInst>(*function), std::back_inserter(calls),
            [&](const CallInst* call) { return is_contained(functions, callee_of(*call)); });
  for (bool changed = true; std::exchange(changed, false);) {
    for (const CallInst* call : calls) {
      for (const auto [parameter, argument] : zip(callee_of(*call)->args(), call->args())) {
        const Origin merged = origins.lookup(&parameter).merged(origin_of(argument, origins));
        changed |= std::exchange(origins[&parameter], merged) != merged;
      }
    }
  }
  return origins;
}

}  // namespace weft::compiler
