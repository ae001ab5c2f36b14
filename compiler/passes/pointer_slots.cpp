#include "compiler/passes/pointer_slots.hpp"

#include "compiler/passes/guards.hpp"
#include "compiler/passes/markers.hpp"

#include <numeric>

namespace weft::compiler {
namespace {

/// Offsets in the block: `base` plus any multiple of `stride`, which is 0 if there is just one.
struct Offsets {
  std::int64_t base = 0, stride = 0;

  bool includes(std::int64_t offset) const { return stride == 0 ? offset == base : (offset - base) % stride == 0; }
};

/// Every address in the block or in a copy of it.
MapVector<Value*, Offsets> addresses_in_block(Function& entry) {
  MapVector<Value*, Offsets> addresses;
  SmallVector<Value*> pending;
  const auto reach = [&](Value* address, Offsets offsets) {
    const auto [known, is_new] = addresses.insert({address, offsets});
    const std::int64_t stride =
        std::gcd(std::gcd(known->second.stride, offsets.stride), known->second.base - offsets.base);
    if (std::exchange(known->second.stride, stride) != stride || is_new) pending.push_back(address);
  };

  const DataLayout& data = entry.getDataLayout();
  reach(entry.getArg(0), {});
  while (!pending.empty()) {
    Value* const address = pending.pop_back_val();
    for (User* user : address->users()) {
      Offsets offsets = addresses.lookup(address);
      if (auto* step = dyn_cast<GEPOperator>(user)) {
        SmallMapVector<Value*, APInt, 4> indices;
        APInt constant(64, 0);
        if (!step->collectOffset(data, 64, indices, constant)) continue;
        offsets.base += constant.getSExtValue();
        for (const auto& [index, scale] : indices) {
          const unsigned zeros = std::min(computeKnownBits(index, data).countMinTrailingZeros(), 16U);
          offsets.stride = std::gcd(offsets.stride, scale.getSExtValue() << zeros);
        }
        reach(user, offsets);
      } else if (isa<PHINode, SelectInst>(user)) {
        reach(user, offsets);
      } else if (auto* copy = dyn_cast<MemTransferInst>(user); copy != nullptr && copy->getRawSource() == address) {
        std::int64_t shift = 0;
        Value* const variable = GetPointerBaseWithConstantOffset(copy->getRawDest(), shift, data);
        if (isa<AllocaInst>(variable)) reach(variable, {offsets.base - shift, offsets.stride});
      }
    }
  }
  return addresses;
}

/// If an address is either one other or null, as `std::get_if` gives, the use of that other. A load proves that it is.
const Use* unless_null(const Value* address) {
  const auto* const choice = dyn_cast<Instruction>(getUnderlyingObject(address));
  if (!isa_and_present<PHINode, SelectInst>(choice)) return nullptr;
  const auto is_address = [](const Use& use) {
    return use->getType()->isPointerTy() && !isa<ConstantPointerNull>(use);
  };
  return count_if(choice->operands(), is_address) == 1 ? find_if(choice->operands(), is_address) : nullptr;
}

struct Usage {
  bool as_pointer = false;
  std::optional<Conditions> dereferenced;  ///< what all the accesses have in common, if there are any

  void add_access(const Conditions& conditions) {
    as_pointer = true;
    if (!dereferenced) dereferenced = conditions;
    erase_if(*dereferenced, [&](const Condition& condition) { return !is_contained(conditions, condition); });
  }
};

bool is_accessed_through(const Use& use) {
  const User* const user = use.getUser();
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(user)) return use.getOperandNo() == 0;
  if (isa<StoreInst>(user)) return use.getOperandNo() == 1;
  const auto* const call = dyn_cast<CallInst>(user);
  return call != nullptr && use->getType()->isPointerTy() && !call->doesNotAccessMemory() && !isa<AssumeInst>(call);
}

/// Whether the user's result is still the same pointer, moved a little or in another type.
bool carries(const Use& use) {
  User* const user = use.getUser();
  if (isa<GetElementPtrInst>(user) || marker_of(*user) == Marker::in_space) return use.getOperandNo() == 0;
  if (isa<SelectInst>(user)) return use.getOperandNo() != 0;
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(user)) return intrinsic->getIntrinsicID() == Intrinsic::ptrmask;
  if (const auto* operation = dyn_cast<BinaryOperator>(user))
    return is_contained({Instruction::Add, Instruction::And, Instruction::Or}, operation->getOpcode()) &&
           (isa<Constant>(operation->getOperand(1)) || isa<PtrToIntInst>(use.get()));
  return isa<PHINode, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst, FreezeInst>(user);
}

class UsageFinder {
 public:
  explicit UsageFinder(Function& entry) : guards_(entry) {
    for (LoadInst* load : all<LoadInst>(entry))
      if (load->getType()->isPointerTy())
        pointer_loads_[getUnderlyingObject(load->getPointerOperand())].push_back(load);
  }

  Usage of(LoadInst& load) {
    Usage usage{.as_pointer = load.getType()->isPointerTy(), .dereferenced = {}};
    MapVector<Value*, Conditions> carriers;
    const Use* const chosen = unless_null(load.getPointerOperand());
    carriers[&load] = chosen != nullptr ? conditions_at(*chosen, {}) : Conditions();
    for (std::size_t i = 0; i < carriers.size(); ++i) {
      const auto [value, so_far] = carriers.begin()[i];
      usage.as_pointer |= value->getType()->isPointerTy();
      for (Use& use : value->uses()) {
        if (is_accessed_through(use)) {
          usage.add_access(conditions_at(use, so_far));
        } else if (carries(use)) {
          carriers.insert({use.getUser(), conditions_at(use, so_far)});
        } else if (auto* store = dyn_cast<StoreInst>(use.getUser())) {
          const Value* const variable = getUnderlyingObject(store->getPointerOperand());
          if (!isa<AllocaInst, GlobalVariable>(variable) || !value->getType()->isPointerTy()) continue;
          for (LoadInst* again : pointer_loads_.lookup(variable)) carriers.insert({again, conditions_at(use, so_far)});
        }
      }
    }
    return usage;
  }

 private:
  Conditions conditions_at(const Use& use, Conditions conditions) {
    auto* const user = cast<Instruction>(use.getUser());
    BasicBlock* block = user->getParent();
    if (auto* merge = dyn_cast<PHINode>(user)) {
      block = merge->getIncomingBlock(use);
      guards_.add_for_edge(block, merge->getParent(), conditions);
    } else if (auto* choice = dyn_cast<SelectInst>(user)) {
      guards_.add_for(choice->getCondition(), use.getOperandNo() == 1, conditions);
    }
    for (const Condition& condition : guards_.to_reach(block))
      if (!is_contained(conditions, condition)) conditions.push_back(condition);
    return conditions;
  }

  GuardFinder guards_;
  DenseMap<const Value*, SmallVector<LoadInst*>> pointer_loads_;
};

image::PointerSlot describe(std::int64_t offset, const Usage& usage, const ArgumentLayout& layout) {
  image::PointerSlot slot{.offset = static_cast<std::uint32_t>(offset), .dereferenced = false, .guards = {}};
  if (!usage.dereferenced) return slot;
  // A union holds a pointer only if its tag says so.
  if (layout.in_union(offset) && none_of(*usage.dereferenced, [](const Condition& c) { return c.tests_tag; }))
    return slot;
  slot.dereferenced = true;
  for (const Condition& condition : *usage.dereferenced) slot.guards.push_back(condition.guard);
  const auto member = layout.pointers().find(offset);
  if (member != layout.pointers().end() && member->second.length_offset) {
    const image::Guard not_empty{.offset = static_cast<std::uint32_t>(*member->second.length_offset), .bytes = 8};
    if (!is_contained(slot.guards, not_empty)) slot.guards.push_back(not_empty);
  }
  return slot;
}

}  // namespace

std::vector<image::PointerSlot> find_pointer_slots(Function& entry, const ArgumentLayout& layout) {
  UsageFinder finder(entry);
  std::map<std::int64_t, Usage> usages;
  const auto add = [&](std::int64_t offset, const Usage& usage) {
    Usage& total = usages[offset];
    if (usage.dereferenced) total.add_access(*usage.dereferenced);
  };

  for (const auto& [address, offsets] : addresses_in_block(entry)) {
    for (User* user : address->users()) {
      auto* const load = dyn_cast<LoadInst>(user);
      // A tensor map starts with its buffer's address.
      const bool is_map = marker_of(*user) == Marker::tensor_map;
      if (!is_map && (load == nullptr || (!load->getType()->isPointerTy() && !load->getType()->isIntegerTy(64))))
        continue;
      const Usage usage = is_map ? Usage{.as_pointer = true, .dereferenced = Conditions()} : finder.of(*load);
      const Use* const chosen = unless_null(address);
      const bool is_original = getUnderlyingObject(chosen != nullptr ? chosen->get() : address) == entry.getArg(0);
      if (offsets.stride == 0 && is_original && usage.as_pointer && offsets.base >= 0 &&
          offsets.base + 8 <= layout.size()) {
        add(offsets.base, usage);
        continue;
      }
      // An index may reach any element, but only the type says where the elements end.
      const ArgumentLayout::Range range = layout.array_around(offsets.base);
      for (const auto& [offset, pointer] : layout.pointers())
        if (range.contains(offset) && offsets.includes(offset)) add(offset, usage);
    }
  }

  std::vector<image::PointerSlot> slots;
  slots.reserve(usages.size());
  for (const auto& [offset, usage] : usages) slots.push_back(describe(offset, usage, layout));
  return slots;
}

}  // namespace weft::compiler
