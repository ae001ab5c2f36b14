#include "compiler/targets/cpu/accesses.hpp"

#include "compiler/targets/cpu/access_motion.hpp"
#include "compiler/targets/cpu/lane_pattern.hpp"
#include "compiler/targets/cpu/non_temporal.hpp"
#include "compiler/targets/cpu/operations.hpp"
#include "compiler/targets/cpu/prefetch.hpp"
#include "compiler/targets/cpu/window.hpp"
#include "contract/programs/cpu.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace weft::compiler {
namespace {

/// The most contiguous pieces that a single access is split into. Beyond that, a gather is faster.
constexpr std::size_t max_lone_pieces = 4;
constexpr std::int64_t field_piece_bytes = 16;
constexpr std::int64_t slack_elements = image::cpu_slack_bytes / 16;
constexpr std::size_t max_group_members = 16;

std::int64_t bytes_of(const Instruction& access) {
  return static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

/// Whether an array of the accessed type has the layout of a vector.
bool is_packable(const Instruction& access) {
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(getLoadStoreType(&access));
  return bits >= 8 && bits <= 64 && has_single_bit(bits) && !access.isVolatile();
}

bool has_stride(const LanePattern& pattern, std::int64_t bytes) {
  return !pattern.offsets.empty() && all_of(enumerate(pattern.offsets), [&](const auto& lane) {
    return lane.value() == static_cast<std::int64_t>(lane.index()) * bytes;
  });
}

bool is_strided(const LanePattern& pattern, const Instruction& access) {
  const std::int64_t bytes = bytes_of(access);
  return is_packable(access) && !pattern.offsets.empty() && !has_stride(pattern, bytes) &&
         all_of(pattern.offsets, [&](std::int64_t offset) { return offset % bytes == 0; });
}

class Translator {
 public:
  Translator(Lanes& lanes, const AccessGroup& group)
      : b_(lanes),
        members_(group.members),
        leader_(*group.leader()),
        address_(getLoadStorePointerOperand(&leader_)),
        pattern_(lanes.pattern_of(address_)),
        type_(getLoadStoreType(&leader_)),
        bytes_(bytes_of(leader_)),
        loads_(isa<LoadInst>(leader_)) {
    const std::int64_t own = loads_ ? group.distances.front() : group.distances.back();
    distances_ = map_to_vector(group.distances, [&](std::int64_t distance) { return distance - own; });
    for (Instruction* member : members_) {
      Value* const stored = member->getOperand(0);
      if (!loads_) values_.push_back(pattern_.is_uniform() ? b_.compact(stored) : as(type_, b_.vector(stored)));
    }
  }

  void run() {
    if (pattern_.is_uniform()) return uniform();
    if (loads_ && b_.looping == Lanes::Looping::with_barriers && !is_local_memory(address_))
      prefetch_next_tile(b_, address_);
    Value* const loaded = non_uniform();
    if (!loads_) return;
    for (const auto [index, member] : enumerate(members_)) {
      Value* const own = b_.CreateShuffleVector(loaded, createSequentialMask(index * b_.width, b_.width, 0));
      b_.forms[member].vector = as(member->getType(), own);
    }
  }

 private:
  /// Bit-casts a vector to another element type of the same size.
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

  /// Picks the best form for a non-uniform address. Returns all members' vectors concatenated, or null for stores, as
  /// does each form's own function.
  Value* non_uniform() {
    const auto cold_path = [&] { return scattered(true); };
    if (loads_ && pattern_.guarded && pattern_.offsets.empty())
      return b_.choose(
          b_.guard(address_), [&] { return b_.splat(copy_with(b_, leader_, {b_.base(address_)})); }, cold_path);
    if (is_consecutive(b_, leader_)) return b_.choose(b_.guard(address_), [&] { return consecutive(); }, cold_path);
    if (is_strided(pattern_, leader_)) {
      if (const Window window(element_offsets(), b_.width); is_worth_it(window)) {
        const bool reads_freely =
            loads_ && is_local_memory(address_) && window.starts().back() - window.starts().front() <= slack_elements;
        return b_.choose(
            b_.both(b_.guard(address_), reads_freely ? b_.getTrue() : b_.all_active()),
            [&] { return loads_ ? load_window(window) : store_window(window); }, cold_path);
      }
    }
    for (const Instruction* member : members_)
      b_.remark(*member, loads_ ? "this load is a gather: neighbouring threads read scattered addresses"
                                : "this store is a scatter: neighbouring threads write scattered addresses");
    if (Value* fields = loads_ && members_.size() > 1 ? load_fields() : nullptr) return fields;
    if (!pattern_.guarded) return scattered(false);
    return b_.choose(b_.guard(address_), [&] { return scattered(false, true); }, cold_path);
  }

  Value* consecutive() {
    Value* const start = b_.base(address_);
    if (!may_be_non_temporal(b_, leader_)) return cached(start);
    const auto non_temporal = [&]() -> Value* {
      store_non_temporal(b_, values_.front(), start);
      return nullptr;
    };
    return b_.either(b_.both(b_.all_active(), wants_non_temporal(b_, leader_, start)), non_temporal,
                     [&] { return cached(start); });
  }

  Value* cached(Value* start) {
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
    if (!is_local_memory(address_)) prefetch(b_, address_, motion_of(leader_), bytes_ * b_.width);
    if (b_.is_full()) return whole();
    if (b_.instructions.is_avx512) return masked();
    if (is_local_memory(address_)) return loads_ ? load() : store(b_.CreateSelect(b_.mask, values_.front(), load()));
    // AVX2's masked stores are very slow on some processors, and only 32-bit elements take a mask as it is.
    return loads_ && bytes_ == 4 && b_.instructions.masks(bytes_) ? masked()
                                                                  : b_.choose(b_.all_active(), whole, masked);
  }

  /// Returns the offset of each lane of each member, in elements from the base address.
  SmallVector<std::int64_t> element_offsets() const {
    SmallVector<std::int64_t> found;
    for (const std::int64_t distance : distances_)
      for (const std::int64_t offset : pattern_.offsets) found.push_back((offset + distance) / bytes_);
    return found;
  }

  /// Returns the shuffle mask for a store: for each element of the window's pieces, its index in the concatenated
  /// values.
  SmallVector<int> sources(const Window& window) const {
    std::map<std::int64_t, int> by_element;
    for (const auto [source, element] : enumerate(element_offsets())) by_element[element] = static_cast<int>(source);
    SmallVector<int> found;
    for (const std::int64_t start : window.starts())
      for (const std::int64_t element : seq(start, start + window.piece_size()))
        found.push_back(by_element.contains(element) ? by_element[element] : PoisonMaskElem);
    return found;
  }

  bool is_worth_it(const Window& window) const {
    const std::size_t pieces = window.starts().size();
    return window.piece_size() > 1 && pieces <= std::max(max_lone_pieces, 2 * members_.size()) &&
           (loads_ || b_.instructions.masks(bytes_) || !is_contained(sources(window), PoisonMaskElem));
  }

  Value* load_piece(const Window& window, Value* address, std::int64_t start) {
    return b_.CreateAlignedLoad(FixedVectorType::get(type_, window.piece_size()), moved(address, start * bytes_),
                                Align(1));
  }

  Value* load_window(const Window& window) {
    Value* const whole = join(b_, map_to_vector(window.starts(), [&](std::int64_t start) {
                                return load_piece(window, b_.base(address_), start);
                              }));
    const auto positions =
        map_to_vector(element_offsets(), [&](std::int64_t element) { return window.position_of(element); });
    return join(b_, map_to_vector(seq(members_.size()), [&](std::size_t member) {
                  return pick(b_, whole, ArrayRef(positions).slice(member * b_.width, b_.width));
                }));
  }

  Value* store_window(const Window& window) {
    const SmallVector<int> all_sources = sources(window);
    Value* const all_values = join(b_, values_);
    for (const auto [piece, start] : enumerate(window.starts())) {
      const ArrayRef<int> order = ArrayRef(all_sources).slice(piece * window.piece_size(), window.piece_size());
      const auto written = map_to_vector(order, [&](int source) -> Constant* { return b_.getInt1(source >= 0); });
      b_.CreateMaskedStore(b_.CreateShuffleVector(all_values, order), moved(b_.base(address_), start * bytes_),
                           Align(1), ConstantVector::get(written));
    }
    return nullptr;
  }

  /// Loads each lane's neighbouring fields together, and transposes them. Null if too few are neighbours.
  Value* load_fields() {
    const auto fields = map_to_vector(distances_, [&](std::int64_t distance) { return distance / bytes_; });
    const Window window(fields, field_piece_bytes / bytes_);
    if (window.starts().size() * 2 > members_.size()) return nullptr;
    Value* const addresses = redirect_inactive(b_.vector(address_), max_group_members * bytes_);
    const auto lanes =
        map_to_vector(seq(b_.width), [&](unsigned lane) { return b_.CreateExtractElement(addresses, lane); });
    const auto pieces = map_to_vector(window.starts(), [&](std::int64_t start) {
      return join(b_, map_to_vector(lanes, [&](Value* address) { return load_piece(window, address, start); }));
    });
    return join(b_, map_to_vector(fields, [&](std::int64_t field) {
                  const unsigned position = window.position_of(field), size = window.piece_size();
                  return pick(b_, pieces[position / size], createStrideMask(position % size, size, b_.width));
                }));
  }

  /// Points inactive lanes at scratch memory, with this many bytes on either side.
  Value* redirect_inactive(Value* addresses, std::int64_t reach) {
    if (b_.is_full()) return addresses;
    Value* const nowhere = b_.CreatePointerCast(moved(b_.scratch(2 * reach), reach), address_->getType());
    return b_.CreateSelect(b_.mask, addresses, b_.splat(nowhere));
  }

  /// Emits a gather or scatter. `prefer_small_code` is for cold paths. With `guard_holds`, the addresses are the base
  /// plus the pattern's offsets.
  Value* scattered(bool prefer_small_code, bool guard_holds = false) {
    const bool indexed = guard_holds || pattern_.is_exact();
    Value* const first = indexed ? b_.spread(b_.base(address_), pattern_) : b_.vector(address_);
    // At known offsets, single loads are nearly as fast as the best gathers, and far faster than most.
    const bool by_offsets = indexed && b_.is_full() && !prefer_small_code;
    const bool native = !by_offsets && is_packable(leader_) && bytes_ >= 4 &&
                        (loads_ ? b_.instructions.gathers : b_.instructions.is_avx512);
    SmallVector<Value*> loaded;
    for (const auto [index, distance] : enumerate(distances_)) {
      Value* const addresses = distance == 0 ? first : moved(first, distance);
      Value* const value = loads_ ? nullptr : values_[index];
      if (native && loads_) {
        loaded.push_back(b_.CreateMaskedGather(b_.widened(type_), addresses, Align(1), b_.mask));
      } else if (native) {
        b_.CreateMaskedScatter(value, addresses, Align(1), b_.mask);
      } else if (prefer_small_code || !is_packable(leader_)) {
        loaded.push_back(
            b_.for_each_active_lane(leader_.getType(), loads_ ? SmallVector{addresses} : SmallVector{value, addresses},
                                    [&](ArrayRef<Value*> operands) { return copy_with(b_, leader_, operands); }));
      } else {
        loaded.push_back(unrolled(addresses, value, by_offsets ? std::optional(distance) : std::nullopt));
      }
    }
    return loads_ ? join(b_, loaded) : nullptr;
  }

  /// Emits one scalar access for each lane, without branches: inactive lanes access scratch memory.
  Value* unrolled(Value* addresses, Value* stored, std::optional<std::int64_t> distance_from_base) {
    addresses = redirect_inactive(addresses, bytes_);
    Value* result = PoisonValue::get(b_.widened(type_));
    for (const unsigned lane : seq(b_.width)) {
      Value* const address = distance_from_base ? moved(b_.base(address_), *distance_from_base + pattern_.offset(lane))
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
  Value* address_;  ///< the leader's address, to which `distances_` are relative
  const LanePattern& pattern_;
  Type* type_;
  std::int64_t bytes_;
  bool loads_;
  SmallVector<std::int64_t> distances_;
  SmallVector<Value*> values_;
};

}  // namespace

bool is_consecutive(const Lanes& lanes, const Instruction& access) {
  return is_packable(access) && has_stride(lanes.pattern_of(getLoadStorePointerOperand(&access)), bytes_of(access));
}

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
  // A load may move up past other loads. A store may move down only past instructions that do not touch memory.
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
    const LanePattern& pattern = lanes.pattern_of(address);
    const bool may_join =
        is_strided(pattern, access) || (pattern.varying && isa<LoadInst>(access) && is_packable(access));
    const auto found = open.find(start);
    if (may_join && found != open.end()) {
      AccessGroup& group = groups[found->second];
      const Instruction& first = *group.members.front();
      const std::int64_t apart = distance - group.distances.front(), bytes = bytes_of(access);
      if (first.getOpcode() == access.getOpcode() && bytes_of(first) == bytes && apart % bytes == 0 &&
          std::abs(apart) < bytes * std::int64_t{max_group_members} && group.members.size() < max_group_members) {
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
