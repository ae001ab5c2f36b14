#include "compiler/analysis/address_uses.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/heap_functions.hpp"
#include "compiler/link/library.hpp"

#include <numeric>

namespace weft::compiler {
namespace {

/// Whether a function of the C library writes through this argument.
bool writes_argument(StringRef function, unsigned index) {
  if (function.starts_with("sincos") || function.starts_with("frexp") || function.starts_with("modf") ||
      function.starts_with("remquo") || function.starts_with("lgamma"))
    return true;
  if (function.starts_with("strto") && !function.starts_with("strtok")) return index == 1;
  return index == 0 && (is_deallocation(function) ||
                        is_contained({"strcpy", "strncpy", "stpcpy", "stpncpy", "strcat", "strncat", "strtok_r",
                                      "memcpy", "memmove", "mempcpy", "memccpy", "memset", "bzero", "erand48",
                                      "nrand48", "jrand48", "rand_r", "realloc", "posix_memalign"},
                                     function));
}

bool is_allocation(const Value* value) {
  const auto* const call = dyn_cast<CallInst>(value);
  if (call == nullptr) return false;
  const StringRef name = callee_name(*call);
  return name.starts_with("_Zn") ||
         is_contained({"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign"}, name);
}

/// Whether the address is computed from pointers among the kernel's arguments.
bool is_from_arguments(const Value* address) {
  SmallVector<const Value*> origins;
  getUnderlyingObjects(address, origins, nullptr, 0);
  return all_of(origins, [](const Value* origin) {
    return isa<LoadInst>(origin) && isa<Argument>(getUnderlyingObject(getLoadStorePointerOperand(origin), 0));
  });
}

/// Returns the offset of an address in the object that it names, if that is a constant.
std::optional<std::int64_t> place_in(const Value* object, const Value* address, const DataLayout& layout) {
  std::int64_t offset = 0;
  return GetPointerBaseWithConstantOffset(address, offset, layout) == object ? std::optional(offset) : std::nullopt;
}

}  // namespace

class AddressTracer::Trace {
 public:
  using Offsets = AddressUses::Offsets;
  struct Held {
    Offsets offsets;
    bool is_certain = true;
  };

  explicit Trace(const AddressTracer& tracer) : tracer_(tracer) {}

  void hold(Value& value, Held held) {
    const auto [known, is_new] = holders_.insert({&value, held});
    if (merge(known->second, held) || is_new) pending_.push_back(&value);
  }

  /// Notes that the address is written to `destination`, or somewhere after it if `is_exact` is false.
  void store(Use& destination, Held held, bool is_exact) {
    const DataLayout& layout = cast<Instruction>(destination.getUser())->getDataLayout();
    if (is_allocation(getUnderlyingObject(destination, 0))) escapes_[&destination] |= held.is_certain;
    for (const Value* object : tracer_.points_to_.objects(destination)) {
      if (object == nullptr) {
        escapes_[&destination] |= held.is_certain;
        continue;
      }
      const std::optional<std::int64_t> place = is_exact ? place_in(object, destination, layout) : std::nullopt;
      const auto [known, is_new] = cells_.insert({{object, place}, held});
      if (merge(known->second, held) || is_new) reload(object, place, known->second, layout);
    }
  }

  AddressUses finish() {
    while (!pending_.empty()) {
      Value* const value = pending_.pop_back_val();
      for (Use& use : value->uses()) pass_on(use, holders_.lookup(value));
    }
    AddressUses uses;
    for (const auto& [value, held] : holders_)
      for (Use& use : value->uses()) classify({&use, held.offsets, held.is_certain}, uses);
    for (const auto& [destination, is_certain] : escapes_) {
      const bool is_buffer = is_from_arguments(*destination) || (!tracer_.has_heap_ && !tracer_.has_spilling_stack_);
      // What a recursion's stack moves to the heap comes back to the variable that it left, where it is traced.
      uses.may_be_on_heap |= !is_buffer && tracer_.has_heap_;
      uses.may_be_in_buffer |= is_buffer;
      if (is_buffer && is_certain) uses.stores_to_buffers.push_back(cast<Instruction>(destination->getUser()));
    }
    return uses;
  }

 private:
  static bool merge(Held& known, const Held& more) {
    const std::int64_t stride =
        std::gcd(std::gcd(known.offsets.stride, more.offsets.stride), known.offsets.base - more.offsets.base);
    const bool changes = stride != known.offsets.stride || (more.is_certain && !known.is_certain);
    known = {{known.offsets.base, stride}, known.is_certain || more.is_certain};
    return changes;
  }

  void reload(const Value* object, std::optional<std::int64_t> place, Held held, const DataLayout& layout) {
    const auto readers = tracer_.readers_.find(object);
    if (readers == tracer_.readers_.end()) return;
    for (Instruction* reader : readers->second) {
      if (auto* copy = dyn_cast<MemTransferInst>(reader)) {
        const std::optional<std::int64_t> start = place_in(object, copy->getRawSource(), layout);
        const auto* const length = dyn_cast<ConstantInt>(copy->getLength());
        const bool is_exact = place && start && length != nullptr;
        if (!is_exact || (*start <= *place && *place < *start + length->getSExtValue()))
          store(copy->getRawDestUse(), {held.offsets, held.is_certain && is_exact}, false);
        continue;
      }
      const std::optional<std::int64_t> read = place_in(object, getLoadStorePointerOperand(reader), layout);
      if (!place || !read || *place == *read) hold(*reader, {held.offsets, held.is_certain && place && read});
    }
  }

  void pass_on(Use& use, Held held) {
    auto* const user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr || isa<LoadInst, CmpInst>(user) || is_pointer_difference(user)) return;
    if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(user)) {
      if (Use* const destination = address_of(*user); destination != &use) store(*destination, held, true);
    } else if (auto* step = dyn_cast<GEPOperator>(user)) {
      if (use.getOperandNo() != 0 && !isa<ConstantPointerNull>(step->getPointerOperand())) return;
      SmallMapVector<Value*, APInt, 4> indices;
      APInt constant(64, 0);
      if (!step->collectOffset(user->getDataLayout(), 64, indices, constant)) held.offsets.stride = 1;
      held.offsets.base += constant.getSExtValue();
      for (const auto& [index, scale] : indices)
        held.offsets.stride = std::gcd(held.offsets.stride, scale.getSExtValue());
      hold(*user, held);
    } else if (can_hold_address(user->getType()) &&
               (!isa<CallInst>(user) || user->getType()->isPointerTy() || builtin_of(*user) == Builtin::shuffle)) {
      if (isa<BinaryOperator, CallInst>(user)) held.offsets.stride = 1;
      hold(*user, held);
    }
  }

  static void classify(AddressUses::Operand operand, AddressUses& uses) {
    auto* const user = dyn_cast<Instruction>(operand.use->getUser());
    if (user == nullptr) return;
    const unsigned index = operand.use->getOperandNo();
    uses.is_only_offset &= isa<LoadInst, GetElementPtrInst>(user) || (isa<MemTransferInst>(user) && index == 1);
    if (isa<ICmpInst>(user) || is_pointer_difference(user)) {
      uses.comparisons.push_back(operand);
    } else if (const auto* call = dyn_cast<CallInst>(user)) {
      if (!operand.use->get()->getType()->isPointerTy() || call->doesNotAccessMemory() || call->isCallee(operand.use) ||
          isAssumeLikeIntrinsic(call))
        return;
      const StringRef name = callee_name(*call);
      const bool writes = isa<MemIntrinsic>(call) ? index == 0 : writes_argument(name, index);
      (writes ? uses.writes : uses.reads).push_back(operand);
    } else if (address_of(*user) == operand.use) {
      (isa<LoadInst>(user) ? uses.reads : uses.writes).push_back(operand);
    }
  }

  const AddressTracer& tracer_;
  MapVector<Value*, Held> holders_;
  SmallVector<Value*> pending_;
  std::map<std::pair<const Value*, std::optional<std::int64_t>>, Held> cells_;
  MapVector<Use*, bool> escapes_;  ///< true if it is certain
};

AddressTracer::AddressTracer(Function& entry) : points_to_(entry) {
  for (Instruction& instruction : instructions(entry)) {
    has_heap_ |= is_allocation(&instruction);
    has_spilling_stack_ |=
        isa<CallInst>(instruction) && callee_name(cast<CallInst>(instruction)) == allocate_stack_symbol;
    auto* const copy = dyn_cast<MemTransferInst>(&instruction);
    if (copy == nullptr && !(isa<LoadInst>(instruction) && can_hold_address(instruction.getType()))) continue;
    for (const Value* object : points_to_.objects(instruction.getOperand(copy != nullptr ? 1 : 0)))
      readers_[object].push_back(&instruction);
  }
}

AddressUses AddressTracer::uses_of(Value& address) const {
  Trace trace(*this);
  trace.hold(address, {});
  return trace.finish();
}

AddressUses AddressTracer::uses_of_copied(MemTransferInst& copy) const {
  Trace trace(*this);
  trace.store(copy.getRawDestUse(), {}, false);
  return trace.finish();
}

bool can_hold_address(const Type* type) {
  return type->isPtrOrPtrVectorTy() || type->getScalarType()->isIntegerTy(64) || type->isAggregateType();
}

bool is_pointer_difference(const Value* value) {
  using namespace PatternMatch;
  return match(value, m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value())));
}

}  // namespace weft::compiler
