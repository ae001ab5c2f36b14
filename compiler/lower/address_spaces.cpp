#include "compiler/lower/address_spaces.hpp"

#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/objects.hpp"

#include <weft/contract/operands.hpp>

namespace weft::compiler {
namespace {

space promised_space(const CallInst& builtin) { return static_cast<space>(constant_argument(builtin, 1)); }

StringRef name_of(space kind) {
  constexpr StringLiteral names[] = {"generic", "global", "shared", "constant", "private"};
  return names[static_cast<int>(kind)];
}

bool is_from_arguments(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  return load != nullptr && isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
}

/// Whether LLVM can infer the pointer's address space without help.
bool has_evident_origin(const Value* pointer) {
  const Value* const object = getUnderlyingObjectAggressive(pointer);
  if (builtin_of(*object) == Builtin::in_space) return has_evident_origin(cast<CallInst>(object)->getArgOperand(0));
  return isa<AllocaInst, Argument, GlobalVariable>(object) || is_from_arguments(*object);
}

/// Calls `visit` for each user of `pointer` or of an address derived from it, other than the address computations
/// themselves.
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

/// Whether only the low bits of the address are taken, from which no pointer can be made again.
bool tests_alignment(const User& user) {
  using namespace PatternMatch;
  return isa<PtrToIntInst>(user) && all_of(user.users(), [](const User* each) {
           const APInt* number = nullptr;
           return match(each, m_CombineOr(m_And(m_Value(), m_APInt(number)), m_URem(m_Value(), m_APInt(number)))) &&
                  number->ule(4096);
         });
}

bool is_only_read(Argument& pointer) {
  bool only_read = true;
  for_each_access(pointer, true, [&](User& user) {
    if (const auto* copy = dyn_cast<MemTransferInst>(&user)) {
      only_read &= isa<AllocaInst, GlobalVariable>(getUnderlyingObject(copy->getRawDest()));
    } else if (const auto* load = dyn_cast<LoadInst>(&user)) {
      only_read &= load->isSimple();
    } else {
      only_read &= isa<ICmpInst>(user) || tests_alignment(user);
    }
  });
  return only_read;
}

Value* cast_through(IRBuilderBase& builder, Value* pointer, unsigned address_space) {
  Value* const specific = builder.Insert(new AddrSpaceCastInst(pointer, builder.getPtrTy(address_space)));
  return builder.Insert(new AddrSpaceCastInst(specific, builder.getPtrTy()));
}

void mark_invariant_loads(CallInst& builtin) {
  if (promised_space(builtin) != space::constant) return;
  for_each_access(builtin, false, [](User& user) {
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
        emit(builder, Builtin::in_space, {&parameter, builder.getInt32(static_cast<unsigned>(space::constant))});
    parameter.replaceUsesWithIf(marked, [&](const Use& use) { return use.getUser() != marked; });
  }
}

void resolve_spaces(Function& entry) {
  const SmallVector<CallInst*> promises = calls_of(entry, Builtin::in_space);
  const auto atomics = filter_to_vector(
      all<Instruction>(entry), [](Instruction* each) { return each->isAtomic() && address_of(*each) != nullptr; });
  if (promises.empty() && atomics.empty()) return;
  const PointsTo points_to(entry);
  for (CallInst* promise : promises) {
    Value* const pointer = promise->getArgOperand(0);
    const space promised = promised_space(*promise), proven = points_to.space_of(pointer);
    const bool holds = promised == proven || (promised == space::global && proven == space::constant);
    if (promised == space::generic || (holds && has_evident_origin(pointer))) {
      replace(*promise, pointer);
    } else if (!holds && proven != space::generic && !(promised == space::constant && proven == space::global)) {
      refuse(*promise, "this " + name_of(promised) + "_pointer holds an address in " + name_of(proven) + " memory");
    }
  }
  for (Instruction* access : atomics)
    if (points_to.space_of(*address_of(*access)) == space::private_) make_plain(*access);
}

void cast_to_known_spaces(Function& entry) {
  for (CallInst* builtin : calls_of(entry, Builtin::in_space)) {
    const space promised = promised_space(*builtin);
    mark_invariant_loads(*builtin);
    IRBuilder<> builder(builtin);
    Value* const pointer = builtin->getArgOperand(0);
    replace(*builtin, promised == space::private_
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
  for (CallInst* builtin : calls_of(entry, Builtin::in_space)) {
    mark_invariant_loads(*builtin);
    replace(*builtin, builtin->getArgOperand(0));
  }
}

}  // namespace weft::compiler
