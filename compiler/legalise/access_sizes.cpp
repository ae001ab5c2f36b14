#include "compiler/legalise/memory.hpp"

#include "compiler/ir/objects.hpp"

namespace weft::compiler {
namespace {

/// A copy of a load or store with another type. `value` is null for a load.
Instruction* access_like(IRBuilderBase& builder, Instruction& model, Type* type, Value* value, std::uint64_t offset) {
  Value* address = getLoadStorePointerOperand(&model);
  if (offset != 0)
    address = builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), address, {builder.getInt64(offset)}));
  Instruction* const copy = builder.Insert(model.clone());
  copy->dropUnknownNonDebugMetadata({LLVMContext::MD_invariant_load});
  address_of(*copy)->set(address);
  setLoadStoreAlignment(copy, commonAlignment(getLoadStoreAlignment(&model), offset));
  if (value != nullptr) {
    copy->setOperand(0, value);
  } else {
    copy->mutateType(type);
  }
  return copy;
}

void split(Instruction& access) {
  const DataLayout& layout = access.getDataLayout();
  Type* const type = getLoadStoreType(&access);
  const std::uint64_t bytes = layout.getTypeStoreSize(type),
                      widest = std::min<std::uint64_t>(getLoadStoreAlignment(&access).value(), 8);
  const bool is_plain = type->isIntegerTy(bytes * 8) || (type->isFloatingPointTy() && !access.isAtomic());
  if (is_plain && has_single_bit(bytes) && bytes <= widest) return;

  IRBuilder<> builder(&access);
  Type *const exact = builder.getIntNTy(layout.getTypeSizeInBits(type)), *const whole = builder.getIntNTy(bytes * 8);
  const bool stores = isa<StoreInst>(access);
  Value* bits = stores ? builder.CreateZExt(builder.CreateBitOrPointerCast(access.getOperand(0), exact), whole)
                       : Constant::getNullValue(whole);
  for (std::uint64_t offset = 0; offset < bytes;) {
    const std::uint64_t size = std::min(widest, bit_floor(bytes - offset));
    Type* const piece = builder.getIntNTy(size * 8);
    if (stores) {
      access_like(builder, access, piece,
                  builder.CreateTrunc(offset == 0 ? bits : builder.CreateLShr(bits, offset * 8), piece), offset);
    } else {
      Value* const loaded = builder.CreateZExt(access_like(builder, access, piece, nullptr, offset), whole);
      bits = offset == 0 ? loaded : builder.CreateOr(builder.CreateShl(loaded, offset * 8), bits);
    }
    offset += size;
  }
  replace(access, stores ? nullptr : builder.CreateBitOrPointerCast(builder.CreateTrunc(bits, exact), type));
}

void exchange_as_integer(Instruction& update) {
  Type* const type = accessed_type(update);
  auto* const rmw = dyn_cast<AtomicRMWInst>(&update);
  if (type->isIntegerTy() || (rmw != nullptr && rmw->isFloatingPointOperation())) return;
  IRBuilder<> builder(&update);
  Type* const integer = builder.getIntNTy(update.getDataLayout().getTypeSizeInBits(type));
  const auto operand = [&](unsigned index) {
    return builder.CreateBitOrPointerCast(update.getOperand(index), integer);
  };
  if (rmw != nullptr) {
    Value* const old =
        builder.CreateAtomicRMW(rmw->getOperation(), update.getOperand(0), operand(1), {}, rmw->getOrdering());
    return replace(update, builder.CreateBitOrPointerCast(old, type));
  }
  auto& exchange = cast<AtomicCmpXchgInst>(update);
  Value *const expected = operand(1), *const desired = operand(2);
  Value* const pair = builder.CreateAtomicCmpXchg(update.getOperand(0), expected, desired, {},
                                                  exchange.getSuccessOrdering(), exchange.getFailureOrdering());
  if (!update.use_empty())
    replace(*update.user_back(), builder.CreateBitOrPointerCast(builder.CreateExtractValue(pair, 0), type));
  update.eraseFromParent();
}

/// Merges loads, or stores, through one base pointer, where nothing between them depends on their order.
class Merger {
 public:
  void add(Instruction& access) {
    std::int64_t offset = 0;
    Value* const base =
        GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&access), offset, access.getDataLayout());
    if (isa<StoreInst>(access) && !can_delay(base, offset, size_of(access))) flush();
    groups_[base].emplace(offset, &access);
  }

  void flush() {
    for (auto& [base, group] : groups_) {
      for (auto first = group.begin(); first != group.end();) {
        const std::int64_t bytes = covers(group, *first, 16) ? 16 : covers(group, *first, 8) ? 8 : 0;
        const auto end = bytes == 0 ? std::next(first) : group.lower_bound(first->first + bytes);
        if (std::next(first) != end) merge(base, {first, end}, bytes);
        first = end;
      }
    }
    groups_.clear();
  }

 private:
  using Group = std::map<std::int64_t, Instruction*>;

  static std::int64_t size_of(const Instruction& access) {
    return getLoadStoreType(&access)->getPrimitiveSizeInBits() / 8;
  }

  /// Whether the pending stores may move past a store to this range, because it cannot overlap them.
  bool can_delay(Value* base, std::int64_t offset, std::int64_t bytes) {
    if (groups_.size() != 1 || groups_.front().first != base) return false;
    return none_of(groups_.front().second, [&](const auto& other) {
      return other.first < offset + bytes && offset < other.first + size_of(*other.second);
    });
  }

  static bool covers(const Group& group, const Group::value_type& first, std::int64_t bytes) {
    if (getLoadStoreAlignment(first.second) < bytes) return false;
    std::int64_t next = first.first;
    for (const auto& [offset, access] : make_range(group.find(first.first), group.lower_bound(first.first + bytes))) {
      if (offset != next) return false;
      next += size_of(*access);
    }
    return next == first.first + bytes;
  }

  /// Replaces adjacent accesses with one vector access: at the earliest load, or at the latest store.
  static void merge(Value* base, const Group& members, std::int64_t bytes) {
    const auto accesses = to_vector(make_second_range(members));
    const auto [earliest, latest] =
        std::ranges::minmax(accesses, [](const Instruction* a, const Instruction* b) { return a->comesBefore(b); });
    const bool stores = isa<StoreInst>(earliest);
    IRBuilder<> builder(stores ? latest : earliest);
    const bool is_real =
        all_of(accesses, [](const Instruction* access) { return getLoadStoreType(access)->isFloatTy(); });
    Type *const lane = is_real ? builder.getFloatTy() : builder.getInt32Ty(), *const type =
                                                                                  FixedVectorType::get(lane, bytes / 4);
    Value* const address = builder.Insert(
        GetElementPtrInst::Create(builder.getInt8Ty(), base, {builder.getInt64(members.begin()->first)}));

    unsigned next = 0;
    if (stores) {
      Value* vector = PoisonValue::get(type);
      const auto put = [&](Value* value) {
        vector = builder.Insert(InsertElementInst::Create(vector, value, builder.getInt32(next++)));
      };
      for (const Instruction* store : accesses) {
        Value* const value =
            builder.CreateBitCast(store->getOperand(0), size_of(*store) == 8 ? builder.getInt64Ty() : lane);
        put(builder.CreateTrunc(value, lane));
        if (size_of(*store) == 8) put(builder.CreateTrunc(builder.CreateLShr(value, 32), lane));
      }
      builder.CreateAlignedStore(vector, address, Align(bytes));
    } else {
      LoadInst* const vector = builder.CreateAlignedLoad(type, address, Align(bytes));
      if (all_of(accesses, [](const Instruction* load) { return load->hasMetadata(LLVMContext::MD_invariant_load); }))
        vector->copyMetadata(*earliest, {LLVMContext::MD_invariant_load});
      for (Instruction* load : accesses) {
        Value* value = builder.CreateExtractElement(vector, builder.getInt32(next++));
        if (size_of(*load) == 8) {
          Value* const high = builder.CreateShl(
              builder.CreateZExt(builder.CreateExtractElement(vector, builder.getInt32(next++)), builder.getInt64Ty()),
              32);
          value = builder.CreateOr(high, builder.CreateZExt(value, builder.getInt64Ty()));
        }
        load->replaceAllUsesWith(builder.CreateBitCast(value, load->getType()));
      }
    }
    for (Instruction* access : accesses) access->eraseFromParent();
  }

  MapVector<Value*, Group> groups_;
};

bool is_mergeable(Instruction& access, const PointsTo& points_to) {
  if (!isa<LoadInst, StoreInst>(access) || access.isAtomic() || access.isVolatile() ||
      getLoadStoreType(&access)->getPrimitiveSizeInBits() < 32)
    return false;
  return all_of(points_to.objects(getLoadStorePointerOperand(&access)), [](const Value* object) {
    return object == nullptr || is_shared(kind_of(*object)) || kind_of(*object) == ObjectKind::binding;
  });
}

}  // namespace

void split_odd_accesses(Function& function) {
  // Retyping an exchange erases its user too.
  for (const WeakVH& handle : to_vector_of<WeakVH>(all<Instruction>(function))) {
    if (isa_and_present<LoadInst, StoreInst>(handle)) {
      split(*cast<Instruction>(handle));
    } else if (isa_and_present<AtomicRMWInst, AtomicCmpXchgInst>(handle)) {
      exchange_as_integer(*cast<Instruction>(handle));
    }
  }
}

void merge_accesses(Function& function, const PointsTo& points_to) {
  for (BasicBlock& block : function) {
    Merger loads, stores;
    for (Instruction* instruction : to_vector(make_pointer_range(block))) {
      const bool is_store = isa<StoreInst>(instruction), is_load = isa<LoadInst>(instruction);
      const bool mergeable = is_mergeable(*instruction, points_to), touches = instruction->mayReadOrWriteMemory();
      if (instruction->mayWriteToMemory()) loads.flush();
      if (touches && !(is_store && mergeable)) stores.flush();
      if (mergeable) (is_load ? loads : stores).add(*instruction);
    }
    loads.flush();
    stores.flush();
  }
}

}  // namespace weft::compiler
