#include "compiler/targets/cpu/accesses.hpp"

#include "compiler/targets/cpu/operations.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace weft::compiler {
namespace {

/// How many vectors of memory a lone strided access may cover before a gather is better.
constexpr std::int64_t widest_window = 4;
constexpr std::size_t largest_group = 16;

std::int64_t bytes_of(const Instruction& access) {
  return static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

/// Whether an array of its type has the layout of a vector.
bool packs(const Instruction& access) {
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(getLoadStoreType(&access));
  return bits >= 8 && bits <= 64 && has_single_bit(bits) && !access.isVolatile();
}

bool is_consecutive(const Shape& shape, std::int64_t bytes) {
  return !shape.offsets.empty() && all_of(enumerate(shape.offsets), [&](const auto& lane) {
    return lane.value() == static_cast<std::int64_t>(lane.index()) * bytes;
  });
}

bool is_strided(const Shape& shape, const Instruction& access) {
  const std::int64_t bytes = bytes_of(access);
  return packs(access) && !shape.offsets.empty() && !is_consecutive(shape, bytes) &&
         all_of(shape.offsets, [&](std::int64_t offset) { return offset % bytes == 0; });
}

class Translator {
 public:
  Translator(Lanes& lanes, const AccessGroup& group)
      : b_(lanes),
        members_(group.members),
        leader_(*group.leader()),
        address_(getLoadStorePointerOperand(&leader_)),
        shape_(lanes.shape_of(address_)),
        type_(getLoadStoreType(&leader_)),
        bytes_(bytes_of(leader_)),
        loads_(isa<LoadInst>(leader_)) {
    const std::int64_t own = loads_ ? group.distances.front() : group.distances.back();
    distances_ = map_to_vector(group.distances, [&](std::int64_t distance) { return distance - own; });
    for (Instruction* member : members_) {
      Value* const stored = member->getOperand(0);
      if (!loads_) values_.push_back(shape_.is_uniform() ? b_.compact(stored) : as(type_, b_.vector(stored)));
    }
  }

  void run() {
    if (shape_.is_uniform()) return uniform();
    Value* const loaded = any_way();
    if (!loads_) return;
    for (const auto [index, member] : enumerate(members_)) {
      Value* const own = b_.CreateShuffleVector(loaded, createSequentialMask(index * b_.width, b_.width, 0));
      b_.forms[member].vector = as(member->getType(), own);
    }
  }

 private:
  /// The same bits as another type of the same size.
  Value* as(Type* type, Value* vector) {
    if (vector->getType()->getScalarType() == type) return vector;
    return b_.CreateBitOrPointerCast(b_.CreateBitOrPointerCast(vector, b_.widened(b_.getIntNTy(bytes_ * 8))),
                                     b_.widened(type));
  }

  Value* moved(Value* address, std::int64_t bytes) { return b_.CreateConstGEP1_64(b_.getInt8Ty(), address, bytes); }

  void uniform() {
    if (loads_) {
      b_.forms[&leader_].base = copy_with(b_, leader_, {b_.base(address_)});
      return;
    }
    Value* value = values_.front();
    if (value->getType()->isVectorTy()) value = b_.CreateExtractElement(value, b_.first_active());
    copy_with(b_, leader_, {value, b_.base(address_)});
  }

  /// Like those below, gives all members' vectors joined, or null for stores.
  Value* any_way() {
    const auto rarely = [&] { return scattered(true); };
    if (loads_ && shape_.guarded && shape_.offsets.empty())
      return b_.choose(
          b_.guard(address_), [&] { return b_.splat(copy_with(b_, leader_, {b_.base(address_)})); }, rarely);
    if (packs(leader_) && is_consecutive(shape_, bytes_))
      return b_.choose(b_.guard(address_), [&] { return consecutive(); }, rarely);
    if (is_strided(shape_, leader_) && suits_window()) {
      const bool reads_freely = loads_ && is_local_memory(address_);
      return b_.choose(
          b_.both(b_.guard(address_), reads_freely ? b_.getTrue() : b_.all_active()),
          [&] { return loads_ ? load_window() : store_window(); }, rarely);
    }
    for (const Instruction* member : members_)
      b_.remark(*member, loads_ ? "this load is a gather: neighbouring threads read scattered addresses"
                                : "this store is a scatter: neighbouring threads write scattered addresses");
    if (!shape_.guarded) return scattered(false);
    return b_.choose(b_.guard(address_), [&] { return scattered(false, true); }, rarely);
  }

  Value* consecutive() {
    Value* const start = b_.base(address_);
    const Align alignment = commonAlignment(getLoadStoreAlignment(&leader_), bytes_);
    const auto load = [&]() -> Value* { return b_.CreateAlignedLoad(b_.widened(type_), start, alignment); };
    const auto store = [&](Value* value) -> Value* {
      b_.CreateAlignedStore(value, start, alignment);
      return nullptr;
    };
    const auto whole = [&] { return loads_ ? load() : store(values_.front()); };
    const auto masked = [&]() -> Value* {
      if (!b_.instructions.masks(bytes_)) return scattered(true, true);
      if (loads_) return b_.CreateMaskedLoad(b_.widened(type_), start, alignment, b_.mask);
      b_.CreateMaskedStore(values_.front(), start, alignment, b_.mask);
      return nullptr;
    };
    if (b_.is_full()) return whole();
    if (b_.instructions.is_avx512) return masked();
    if (is_local_memory(address_)) return loads_ ? load() : store(b_.CreateSelect(b_.mask, values_.front(), load()));
    // AVX2's masked stores are very slow on some processors.
    return loads_ && b_.instructions.masks(bytes_) ? masked() : b_.choose(b_.all_active(), whole, masked);
  }

  std::int64_t window_start() const { return shape_.least() + *min_element(distances_); }
  std::int64_t window_size() const {
    return (shape_.greatest() + *max_element(distances_) - window_start()) / bytes_ + 1;
  }

  /// For each member's each lane, its element of the window.
  SmallVector<int> places() const {
    SmallVector<int> found;
    for (const std::int64_t distance : distances_)
      for (const std::int64_t offset : shape_.offsets) found.push_back((offset + distance - window_start()) / bytes_);
    return found;
  }

  bool suits_window() const {
    if (window_size() > std::max<std::int64_t>(widest_window, members_.size()) * b_.width) return false;
    const SmallVector<int> written = places();
    return loads_ || b_.instructions.masks(bytes_) ||
           std::ssize(std::set(written.begin(), written.end())) == window_size();
  }

  /// The window is covered by pieces of this size, of which the last may overlap the one before.
  int piece_size() const { return std::min<int>(b_.width, bit_floor<std::uint64_t>(window_size())); }
  int piece_start(int piece) const { return std::min<int>(piece * piece_size(), window_size() - piece_size()); }
  int pieces() const { return divideCeil(window_size(), piece_size()); }
  Value* piece_address(int piece) { return moved(b_.base(address_), window_start() + piece_start(piece) * bytes_); }

  /// What lies between two valid addresses so near each other can be read.
  Value* load_window() {
    const auto loaded = map_to_vector(seq(pieces()), [&](int piece) -> Value* {
      return b_.CreateAlignedLoad(FixedVectorType::get(type_, piece_size()), piece_address(piece), Align(1));
    });
    SmallVector<int> order = places();
    for (int& place : order) {
      const int piece = place / piece_size();
      place += piece * piece_size() - piece_start(piece);
    }
    return b_.CreateShuffleVector(joined(loaded), order);
  }

  Value* store_window() {
    SmallVector<int> sources(window_size(), PoisonMaskElem);
    for (const auto [source, place] : enumerate(places())) sources[place] = static_cast<int>(source);
    Value* const all_values = joined(values_);
    for (const int piece : seq(pieces())) {
      const ArrayRef<int> order = ArrayRef(sources).slice(piece_start(piece), piece_size());
      const auto written = map_to_vector(order, [&](int source) -> Constant* { return b_.getInt1(source >= 0); });
      b_.CreateMaskedStore(b_.CreateShuffleVector(all_values, order), piece_address(piece), Align(1),
                           ConstantVector::get(written));
    }
    return nullptr;
  }

  Value* joined(ArrayRef<Value*> vectors) { return vectors.size() == 1 ? vectors[0] : concatenateVectors(b_, vectors); }

  /// `briefly` prefers short code to fast. With `guard_holds`, the addresses follow from the base.
  Value* scattered(bool briefly, bool guard_holds = false) {
    const bool indexed = guard_holds || shape_.is_exact();
    Value* const first = indexed ? b_.spread(b_.base(address_), shape_) : b_.vector(address_);
    const bool native = packs(leader_) && bytes_ >= 4 && (loads_ ? b_.instructions.gathers : b_.instructions.is_avx512);
    SmallVector<Value*> loaded;
    for (const auto [index, distance] : enumerate(distances_)) {
      Value* const addresses = distance == 0 ? first : moved(first, distance);
      Value* const value = loads_ ? nullptr : values_[index];
      if (native && loads_) {
        loaded.push_back(b_.CreateMaskedGather(b_.widened(type_), addresses, Align(1), b_.mask));
      } else if (native) {
        b_.CreateMaskedScatter(value, addresses, Align(1), b_.mask);
      } else if (briefly || !packs(leader_)) {
        loaded.push_back(b_.one_by_one(leader_.getType(),
                                       loads_ ? SmallVector{addresses} : SmallVector{value, addresses},
                                       [&](ArrayRef<Value*> operands) { return copy_with(b_, leader_, operands); }));
      } else {
        loaded.push_back(unrolled(addresses, value, indexed && b_.is_full() ? std::optional(distance) : std::nullopt));
      }
    }
    return loads_ ? joined(loaded) : nullptr;
  }

  /// Has no branches: inactive lanes go to scratch memory.
  Value* unrolled(Value* addresses, Value* stored, std::optional<std::int64_t> distance_from_base) {
    if (!b_.is_full()) {
      Value* const nowhere = b_.CreatePointerCast(b_.scratch(bytes_), address_->getType());
      addresses = b_.CreateSelect(b_.mask, addresses, b_.splat(nowhere));
    }
    Value* result = PoisonValue::get(b_.widened(type_));
    for (const unsigned lane : seq(b_.width)) {
      Value* const address = distance_from_base ? moved(b_.base(address_), *distance_from_base + shape_.offset(lane))
                                                : b_.CreateExtractElement(addresses, lane);
      if (loads_) {
        result = b_.CreateInsertElement(result, b_.CreateAlignedLoad(type_, address, Align(1)), lane);
      } else {
        b_.CreateAlignedStore(b_.CreateExtractElement(stored, lane), address, Align(1));
      }
    }
    return result;
  }

  Lanes& b_;
  ArrayRef<Instruction*> members_;
  Instruction& leader_;
  Value* address_;  ///< the leader's, from which the distances count
  const Shape& shape_;
  Type* type_;
  std::int64_t bytes_;
  bool loads_;
  SmallVector<std::int64_t> distances_;
  SmallVector<Value*> values_;
};

}  // namespace

bool is_local_memory(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return all_of(objects, [](const Value* object) {
    const auto* const parameter = dyn_cast<Argument>(object);
    return isa<AllocaInst>(object) ||
           (parameter != nullptr && parameter->getAttributes().hasAttribute(shared_attribute));
  });
}

std::vector<AccessGroup> group_accesses(const Lanes& lanes, BasicBlock& block) {
  std::vector<AccessGroup> groups;
  // Loads move up past other loads, and stores down past nothing that touches memory.
  SmallDenseMap<const Value*, std::size_t> open;
  for (Instruction& access : block) {
    if (!access.mayReadOrWriteMemory()) continue;
    const Value* const address = getLoadStorePointerOperand(&access);
    if (address == nullptr || access.isAtomic()) {
      open.clear();
      continue;
    }
    std::int64_t distance = 0;
    const Value* const start = GetPointerBaseWithConstantOffset(address, distance, block.getDataLayout());
    const bool may_join = is_strided(lanes.shape_of(address), access);
    const auto found = open.find(start);
    if (may_join && found != open.end()) {
      AccessGroup& group = groups[found->second];
      const Instruction& first = *group.members.front();
      const std::int64_t apart = distance - group.distances.front(), bytes = bytes_of(access);
      if (first.getOpcode() == access.getOpcode() && bytes_of(first) == bytes && apart % bytes == 0 &&
          std::abs(apart) < bytes * std::int64_t{largest_group} && group.members.size() < largest_group) {
        group.members.push_back(&access);
        group.distances.push_back(distance);
        continue;
      }
    }
    if (access.mayWriteToMemory() || (!groups.empty() && groups.back().leader()->mayWriteToMemory())) open.clear();
    if (may_join) open[start] = groups.size();
    groups.push_back({{&access}, {distance}});
  }
  return groups;
}

void translate_accesses(Lanes& lanes, const AccessGroup& group) { Translator(lanes, group).run(); }

}  // namespace weft::compiler
