#include "compiler/analysis/resources.hpp"

#include "compiler/analysis/guards.hpp"
#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"

#include <numeric>
#include <utility>

namespace weft::compiler {
namespace {

/// If `address` selects between one pointer and null, as `std::get_if` does, returns the use of that pointer. A load
/// from `address` proves that the pointer was selected.
const Use* non_null_choice(const Value* address) {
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
  if (isa<GetElementPtrInst>(user) || builtin_of(*user) == Builtin::in_space) return use.getOperandNo() == 0;
  if (isa<SelectInst>(user)) return use.getOperandNo() != 0;
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(user)) return intrinsic->getIntrinsicID() == Intrinsic::ptrmask;
  if (const auto* operation = dyn_cast<BinaryOperator>(user))
    return is_contained({Instruction::Add, Instruction::And, Instruction::Or}, operation->getOpcode()) &&
           (isa<Constant>(operation->getOperand(1)) || isa<PtrToIntInst>(use.get()));
  return isa<PHINode, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst, FreezeInst>(user);
}

class UsageFinder {
 public:
  UsageFinder(Function& entry, const PointsTo& points_to, bool mixes_pointers)
      : guards_(entry), points_to_(points_to), mixes_pointers_(mixes_pointers) {
    for (LoadInst* load : all<LoadInst>(entry))
      if (const Value* variable = load->getType()->isPointerTy() ? sole_object(load->getPointerOperand()) : nullptr)
        pointer_loads_[variable].push_back(load);
  }

  Usage of(LoadInst& load) {
    Usage usage{.as_pointer = load.getType()->isPointerTy(), .dereferenced = {}};
    MapVector<Value*, Conditions> carriers;
    const Use* const chosen = non_null_choice(load.getPointerOperand());
    carriers[&load] = chosen != nullptr ? conditions_at(*chosen, {}) : Conditions();
    for (std::size_t i = 0; i < carriers.size(); ++i) {
      const auto [value, so_far] = carriers.begin()[i];
      usage.as_pointer |= value->getType()->isPointerTy();
      for (Use& use : value->uses()) {
        if (is_accessed_through(use)) {
          if (!mixes_pointers_ || getUnderlyingObject(value, 0) == &load) usage.add_access(conditions_at(use, so_far));
        } else if (carries(use)) {
          carriers.insert({use.getUser(), conditions_at(use, so_far)});
        } else if (auto* store = dyn_cast<StoreInst>(use.getUser())) {
          if (!value->getType()->isPointerTy()) continue;
          for (LoadInst* again : pointer_loads_.lookup(sole_object(store->getPointerOperand())))
            carriers.insert({again, conditions_at(use, so_far)});
        }
      }
    }
    return usage;
  }

 private:
  /// Returns the one object that `address` points into, or null if it may be in several objects or in a buffer.
  const Value* sole_object(Value* address) const {
    const SmallVector<Value*, 2> objects = points_to_.objects(address);
    return objects.size() == 1 ? objects.front() : nullptr;
  }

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
  const PointsTo& points_to_;
  bool mixes_pointers_;
  DenseMap<const Value*, SmallVector<LoadInst*>> pointer_loads_;
};

const ArgumentLayout::Range* range_around(ArrayRef<ArgumentLayout::Range> ranges, std::int64_t offset) {
  const auto* const found = find_if(ranges, [&](const ArgumentLayout::Range& range) { return range.contains(offset); });
  return found != ranges.end() ? found : nullptr;
}

image::Resource describe(std::int64_t offset, const Usage& usage, const ArgumentLayout& layout) {
  image::Resource slot{.offset = static_cast<std::uint32_t>(offset), .dereferenced = false, .guards = {}};
  if (!usage.dereferenced) return slot;
  // A union holds a pointer only if its tag says so.
  if (range_around(layout.unions, offset) != nullptr &&
      none_of(*usage.dereferenced, [](const Condition& c) { return c.tests_tag; }))
    return slot;
  slot.dereferenced = true;
  for (const Condition& condition : *usage.dereferenced) slot.guards.push_back(condition.guard);
  const auto member = std::ranges::lower_bound(layout.pointers, offset, {}, &ArgumentLayout::Pointer::offset);
  if (member != layout.pointers.end() && member->offset == offset && member->length_offset >= 0) {
    const image::Guard not_empty{.offset = static_cast<std::uint32_t>(member->length_offset), .bytes = 8};
    if (!is_contained(slot.guards, not_empty)) slot.guards.push_back(not_empty);
  }
  return slot;
}

/// Whether the kernel's variables and phis may hold unrelated pointers in turn, as those of a state machine do, or
/// functions' addresses beside those of data. An access through one then proves nothing about the argument.
bool mixes_pointers(const KernelInfo& info) {
  return info.may_gain_callees || find_implicit_argument(info, ImplicitKind::stack_heap) != nullptr;
}

bool follows_stored_pointer(Instruction& instruction, const PointsTo& points_to) {
  if (builtin_of(instruction) == Builtin::tensor_map)
    return is_contained(points_to.objects(instruction.getOperand(0)), nullptr);
  if (!instruction.mayReadOrWriteMemory()) return false;
  // A store only copies its value operand, and does not dereference it.
  return any_of(drop_begin(instruction.operands(), isa<StoreInst>(instruction) ? 1 : 0),
                [&](Value* operand) { return operand->getType()->isPointerTy() && points_to.may_be_stored(operand); });
}

}  // namespace

void find_resources(Function& entry, const KernelInfo& info, const ArgumentLayout& layout, image::Variant& variant) {
  const PointsTo points_to(entry);
  const ArgumentLayout::Range block{0, static_cast<std::int64_t>(info.argument_bytes)};
  UsageFinder finder(entry, points_to, mixes_pointers(info));
  std::map<std::int64_t, Usage> usages;
  const auto add = [&](std::int64_t offset, const Usage& usage) {
    Usage& total = usages[offset];
    if (usage.dereferenced) total.add_access(*usage.dereferenced);
  };

  for (const auto& [address, offsets] : points_to.argument_addresses()) {
    for (User* user : address->users()) {
      auto* const load = dyn_cast<LoadInst>(user);
      // A tensor map starts with its buffer's address.
      const bool is_map = builtin_of(*user) == Builtin::tensor_map;
      if (!is_map && (load == nullptr || (!load->getType()->isPointerTy() && !load->getType()->isIntegerTy(64))))
        continue;
      const Usage usage = is_map ? Usage{.as_pointer = true, .dereferenced = Conditions()} : finder.of(*load);
      const Use* const chosen = non_null_choice(address);
      const bool is_original = getUnderlyingObject(chosen != nullptr ? chosen->get() : address) == entry.getArg(0);
      if (offsets.stride == 0 && is_original && usage.as_pointer && offsets.base >= 0 &&
          offsets.base + 8 <= block.end) {
        add(offsets.base, usage);
        continue;
      }
      // An index may reach any element, but only the type says where the elements end.
      const ArgumentLayout::Range* const array = range_around(layout.arrays, offsets.base);
      bool is_first = true;
      for (const ArgumentLayout::Pointer& pointer : layout.pointers) {
        if (!(array != nullptr ? *array : block).contains(pointer.offset) || !offsets.includes(pointer.offset))
          continue;
        const bool is_set = std::exchange(is_first, false) || pointer.length_offset >= 0 || !layout.has_partial_arrays;
        add(pointer.offset, is_set && !mixes_pointers(info) ? usage : Usage());
      }
    }
  }
  // A host address is only ever compared.
  for (const ImplicitArgument& added : info.implicit_arguments)
    if (added.kind == ImplicitKind::host_address) usages.erase(static_cast<std::int64_t>(added.offset));
  if (const ImplicitArgument* heap = find_implicit_argument(info, ImplicitKind::heap)) {
    // Any argument, or the address of one, may pass through the heap, where its uses cannot be followed.
    for (const ArgumentLayout::Pointer& pointer : layout.pointers) add(pointer.offset, {});
    for (const ProgramVariable& variable : info.variables)
      if (!variable.is_shared) add(static_cast<std::int64_t>(variable.slot), {});
    usages[static_cast<std::int64_t>(heap->offset)] = {};
    if (const ImplicitArgument* stack = find_implicit_argument(info, ImplicitKind::stack_heap))
      usages[static_cast<std::int64_t>(stack->offset)] = {};
  }
  // The runtime checks the pointers in globals by itself.
  for (const ImplicitArgument& added : info.implicit_arguments)
    for (auto each = usages.lower_bound(added.offset);
         each != usages.end() && std::cmp_less(each->first, added.offset + bytes_in_block(added)); ++each)
      each->second.dereferenced.reset();
  for (const auto& [offset, usage] : usages) variant.resources.push_back(describe(offset, usage, layout));
  variant.follows_stored_pointers =
      any_of(instructions(entry), [&](Instruction& each) { return follows_stored_pointer(each, points_to); });
}

}  // namespace weft::compiler
