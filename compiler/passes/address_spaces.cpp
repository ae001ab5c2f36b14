#include "compiler/passes/address_spaces.hpp"

#include "compiler/passes/atomic_orders.hpp"
#include "compiler/passes/markers.hpp"

#include <weft/kernel/pointer.hpp>

namespace weft::compiler {
namespace {

space promised_space(const CallInst& marker) { return static_cast<space>(constant_argument(marker, 1)); }

StringRef name_of(space kind) {
  constexpr StringLiteral names[] = {"generic", "global", "shared", "constant", "private"};
  return names[static_cast<int>(kind)];
}

bool is_from_arguments(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  return load != nullptr && isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
}

/// Generic if it is not known.
space proven_space(const Value* pointer) {
  const Value* const object = getUnderlyingObjectAggressive(pointer);
  if (marker_of(*object) == Marker::in_space) return proven_space(cast<CallInst>(object)->getArgOperand(0));
  if (isa<AllocaInst, Argument>(object)) return space::private_;
  if (const auto* variable = dyn_cast<GlobalVariable>(object))
    return variable->getAddressSpace() == shared_space ? space::shared : space::constant;
  return is_from_arguments(*object) ? space::global : space::generic;
}

/// Calls `visit` for each user of `pointer`, or of an address computed from it, that is no such address.
void for_each_access(Value& pointer, bool through_merges, function_ref<void(User&)> visit) {
  SetVector<Value*> addresses;
  addresses.insert(&pointer);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    for (User* user : addresses[i]->users()) {
      const bool merges = isa<PHINode, SelectInst>(user);
      if (isa<GetElementPtrInst>(user) ||
          (merges && (through_merges || getUnderlyingObjectAggressive(user) == &pointer))) {
        addresses.insert(user);
      } else {
        visit(*user);
      }
    }
  }
}

bool is_only_read(Argument& pointer) {
  bool only_read = true;
  for_each_access(pointer, true, [&](User& user) {
    if (const auto* copy = dyn_cast<MemTransferInst>(&user)) {
      only_read &= isa<AllocaInst, GlobalVariable>(getUnderlyingObject(copy->getRawDest()));
    } else if (const auto* load = dyn_cast<LoadInst>(&user)) {
      only_read &= load->isSimple();
    } else {
      only_read &= isa<ICmpInst>(user);
    }
  });
  return only_read;
}

Value* cast_through(IRBuilderBase& builder, Value* pointer, unsigned address_space) {
  Value* const specific = builder.Insert(new AddrSpaceCastInst(pointer, builder.getPtrTy(address_space)));
  return builder.Insert(new AddrSpaceCastInst(specific, builder.getPtrTy()));
}

void lower_private_atomic(Instruction& instruction) {
  if (!instruction.isAtomic() || isa<FenceInst>(instruction)) return;
  const Value* const address = instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
  if (proven_space(address) == space::private_) make_plain(instruction);
}

void mark_unchanging(CallInst& marker) {
  if (promised_space(marker) != space::constant) return;
  for_each_access(marker, false, [](User& user) {
    if (auto* load = dyn_cast<LoadInst>(&user); load != nullptr && load->isSimple())
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(user.getContext(), {}));
  });
}

}  // namespace

void mark_restricted_inputs(Function& kernel) {
  for (Argument& parameter : kernel.args()) {
    if (!parameter.hasNoAliasAttr() || parameter.hasByValAttr() || parameter.getDereferenceableBytes() != 0 ||
        !is_only_read(parameter))
      continue;
    IRBuilder<> builder(&*kernel.front().getFirstNonPHIOrDbgOrAlloca());
    CallInst* const marked =
        emit(builder, Marker::in_space, {&parameter, builder.getInt32(static_cast<unsigned>(space::constant))});
    parameter.replaceUsesWithIf(marked, [&](const Use& use) { return use.getUser() != marked; });
  }
}

void resolve_spaces(Function& entry) {
  for (CallInst* marker : calls_of(entry, Marker::in_space)) {
    Value* const pointer = marker->getArgOperand(0);
    const space promised = promised_space(*marker), proven = proven_space(pointer);
    if (promised == space::generic || promised == proven || (promised == space::global && proven == space::constant)) {
      replace(*marker, pointer);
    } else if (proven != space::generic && !(promised == space::constant && proven == space::global)) {
      refuse(*marker, "this " + name_of(promised) + "_pointer holds an address in " + name_of(proven) + " memory");
    }
  }
  for (Instruction* instruction : all<Instruction>(entry)) lower_private_atomic(*instruction);
}

void cast_to_known_spaces(Function& entry) {
  for (CallInst* marker : calls_of(entry, Marker::in_space)) {
    const space promised = promised_space(*marker);
    mark_unchanging(*marker);
    IRBuilder<> builder(marker);
    Value* const pointer = marker->getArgOperand(0);
    replace(*marker, promised == space::private_
                         ? pointer
                         : cast_through(builder, pointer, promised == space::shared ? shared_space : global_space));
  }
  for (LoadInst* load : all<LoadInst>(entry)) {
    if (!load->getType()->isPointerTy() || !is_from_arguments(*load)) continue;
    const SmallVector<Use*> uses(make_pointer_range(load->uses()));
    IRBuilder<> builder(load->getNextNode());
    Value* const global = cast_through(builder, load, global_space);
    for (Use* use : uses) use->set(global);
  }
}

void forget_spaces(Function& entry) {
  for (CallInst* marker : calls_of(entry, Marker::in_space)) {
    mark_unchanging(*marker);
    replace(*marker, marker->getArgOperand(0));
  }
}

}  // namespace weft::compiler
