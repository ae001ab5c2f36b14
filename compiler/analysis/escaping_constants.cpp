#include "compiler/analysis/escaping_constants.hpp"

#include "compiler/analysis/address_uses.hpp"
#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

/// Follows one address through values and through the kernel's own memory.
class AddressFlow {
 public:
  AddressFlow(Function& entry, const PointsTo& points_to, bool to_host = false)
      : entry_(entry), points_to_(points_to), to_host_(to_host) {}

  Instruction* first_escape(Value& address) {
    holders_.insert(&address);
    could_be_variable_ = !to_host_ && stands_alone(cast<GlobalVariable>(address));
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows during the loop
    for (std::size_t i = 0; i < holders_.size(); ++i)
      for (Use& use : holders_[i]->uses())
        if (Instruction* escape = follow(use)) return escape;
    return nullptr;
  }

 private:
  Instruction* follow(Use& use) {
    User* const user = use.getUser();
    if (auto* store = dyn_cast<StoreInst>(user))
      return use.getOperandNo() == 0 ? follow_write(*store, store->getPointerOperand()) : nullptr;
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(user))
      return use.getOperandNo() != 0 ? follow_write(*cast<Instruction>(user), user->getOperand(0)) : nullptr;
    if (isa<CmpInst>(user) || is_pointer_difference(user)) {
      Value* const other = user->getOperand(1 - use.getOperandNo());
      // The host's pointers come among the arguments too.
      const bool may_be_argument = to_host_ && (isa<PtrToIntInst>(other) || other->getType()->isPointerTy()) &&
                                   !points_to_.may_reach_any_buffer(other) &&
                                   is_contained(points_to_.objects(other), nullptr);
      return (points_to_.may_be_stored(other) || may_be_argument) && !is_taken_for_stack(other)
                 ? cast<Instruction>(user)
                 : nullptr;
    }
    // A table that holds the address hands it to whoever reads the table.
    if (isa<GlobalVariable>(user)) return follow_reads(user);
    const bool is_index = isa<GEPOperator>(user) && use.getOperandNo() != 0;
    const bool passes_on = isa<CallInst>(user) ? builtin_of(*user) == Builtin::in_space : !isa<LoadInst>(user);
    if (passes_on && !is_index && can_hold_address(user->getType())) holders_.insert(user);
    return nullptr;
  }

  /// A recursive kernel's stack mixes all its pointers, and that alone must not make a constant an error.
  bool is_taken_for_stack(Value* address) const { return !could_be_variable_ && points_to_.may_be_on_stack(address); }

  Instruction* follow_write(Instruction& write, Value* destination) {
    for (const Value* object : points_to_.objects(destination)) {
      if (object == nullptr && !is_taken_for_stack(destination)) return &write;
      if (Instruction* escape = follow_reads(object)) return escape;
    }
    return nullptr;
  }

  Instruction* follow_reads(const Value* object) {
    if (!objects_.insert(object).second) return nullptr;
    for (Instruction& instruction : instructions(entry_)) {
      if (auto* load = dyn_cast<LoadInst>(&instruction)) {
        if (can_hold_address(load->getType()) && is_contained(points_to_.objects(load->getPointerOperand()), object))
          holders_.insert(&instruction);
      } else if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
        if (!is_contained(points_to_.objects(copy->getRawSource()), object)) continue;
        if (Instruction* escape = follow_write(*copy, copy->getRawDest())) return escape;
      }
    }
    return nullptr;
  }

  Function& entry_;
  const PointsTo& points_to_;
  bool to_host_;
  bool could_be_variable_ = false;
  SetVector<Value*> holders_;
  SmallPtrSet<const Value*, 8> objects_;  ///< the variables that may hold the address
};

bool is_or_holds_address(const Value* value) {
  return isa<GlobalValue>(value) || any_of(cast<Constant>(value)->operand_values(), is_or_holds_address);
}

bool is_part_of_constant(const User* user) {
  return isa<GlobalVariable>(user) || (isa<Constant>(user) && any_of(user->users(), is_part_of_constant));
}

}  // namespace

MapVector<GlobalVariable*, Instruction*> find_escaping_constants(Function& entry) {
  MapVector<GlobalVariable*, Instruction*> escapes;
  std::optional<PointsTo> points_to;
  for (GlobalVariable& variable : entry.getParent()->globals()) {
    if (!variable.isConstant() || !variable.hasInitializer() || variable.hasGlobalUnnamedAddr()) continue;
    if (!points_to) points_to.emplace(entry);
    if (Instruction* escape = AddressFlow(entry, *points_to).first_escape(variable)) escapes[&variable] = escape;
  }
  return escapes;
}

Instruction* first_exposure_to_host(Function& entry, const PointsTo& points_to, Value& address) {
  return AddressFlow(entry, points_to, true).first_escape(address);
}

bool stands_alone(const GlobalVariable& constant) {
  return !is_or_holds_address(constant.getInitializer()) && none_of(constant.users(), is_part_of_constant);
}

}  // namespace weft::compiler
