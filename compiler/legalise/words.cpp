#include "compiler/legalise/words.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/memory.hpp"

namespace weft::compiler {
namespace {

constexpr StringLiteral layout_metadata = "weft.words";

unsigned bytes_of(const Type* type) { return type->getPrimitiveSizeInBits() / 8; }

/// Divides `offset`, a multiple of 2^shift, by 2^shift. Folding the division into a sum lets a driver see constant
/// offsets.
Value* divide(IRBuilderBase& builder, Value* offset, unsigned shift) {
  using namespace PatternMatch;
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  Value *a = nullptr, *b = nullptr;
  const APInt* scale = nullptr;
  if (match(offset, m_Mul(m_Value(a), m_APInt(scale))) && scale->countr_zero() >= shift)
    return scale->ashr(shift).isOne() ? a : builder.CreateMul(a, builder.getInt(scale->ashr(shift)));
  if (match(offset, m_Add(m_Value(a), m_Value(b))) && computeKnownBits(b, layout).countMinTrailingZeros() >= shift) {
    Value* const first = divide(builder, a, shift);
    return builder.CreateAdd(first, divide(builder, b, shift));
  }
  return builder.CreateAShr(offset, shift);
}

bool is_buffer(const Value* object) { return object == nullptr || kind_of(*object) == ObjectKind::binding; }

class WordAccess {
 public:
  WordAccess(Instruction& access, WordLayout layout)
      : access_(access),
        b_(&access),
        location_(location_of(access)),
        layout_(layout),
        word_(b_.getIntNTy(layout.word_bytes * 8)) {}

  void rewrite() {
    Type* const type = accessed_type(access_);
    if (loads_matrix(access_)) {
      const unsigned unit = layout_.in_fours ? 16 : layout_.word_bytes;
      access_.setOperand(1, b_.CreateLShr(access_.getOperand(1), Log2_32(unit)));
      return address_of(access_)->set(address(location_.offset, unit));
    }
    if (access_.isAtomic() || (layout_.in_fours && bytes_of(type) == 16))
      return address_of(access_)->set(address(location_.offset, bytes_of(type)));
    Value* const stored = isa<StoreInst>(access_) ? access_.getOperand(0) : nullptr;
    auto* const vector = dyn_cast<FixedVectorType>(type);
    const bool takes_vectors = is_buffer(location_.object) && !access_.isVolatile();
    if (takes_vectors && type->isIntegerTy(64)) return replace(access_, as_pair(stored));
    if (vector == nullptr) return replace(access_, scalar(type, location_.offset, stored));
    if (takes_vectors) return;

    Value* loaded = PoisonValue::get(type);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      Value* const value = scalar(vector->getElementType(), after(location_.offset, lane * 4),
                                  stored != nullptr ? b_.CreateExtractElement(stored, b_.getInt32(lane)) : nullptr);
      if (stored == nullptr) loaded = b_.CreateInsertElement(loaded, value, b_.getInt32(lane));
    }
    replace(access_, loaded);
  }

 private:
  Value* after(Value* offset, unsigned bytes) {
    return bytes == 0 ? offset : b_.CreateAdd(offset, ConstantInt::get(offset->getType(), bytes));
  }

  Value* address(Value* offset, unsigned bytes) {
    if (is_buffer(location_.object)) return create_address(b_, {location_.object, offset});
    return create_address(b_, {location_.object, b_.CreateShl(divide(b_, offset, Log2_32(bytes)), Log2_32(bytes))});
  }

  Value* load(Value* offset) { return b_.CreateLoad(word_, address(offset, layout_.word_bytes), access_.isVolatile()); }
  Value* store(Value* offset, Value* word) {
    return b_.CreateStore(word, address(offset, layout_.word_bytes), access_.isVolatile());
  }

  /// Stores or loads 64 bits as a vector of two words.
  Value* as_pair(Value* value) {
    Type *const pair = FixedVectorType::get(word_, 2), *const whole = b_.getInt64Ty();
    Value* const place = address(location_.offset, 8);
    if (value == nullptr) {
      Value* const words = b_.CreateLoad(pair, place);
      Value* const low = b_.CreateZExt(b_.CreateExtractElement(words, b_.getInt32(0)), whole);
      return b_.CreateOr(b_.CreateShl(b_.CreateZExt(b_.CreateExtractElement(words, b_.getInt32(1)), whole), 32), low);
    }
    Value* const low = b_.CreateInsertElement(PoisonValue::get(pair), b_.CreateTrunc(value, word_), b_.getInt32(0));
    b_.CreateStore(b_.CreateInsertElement(low, b_.CreateTrunc(b_.CreateLShr(value, 32), word_), b_.getInt32(1)), place);
    return nullptr;
  }

  /// Stores `value` at `offset`, or loads from there if `value` is null.
  Value* scalar(Type* type, Value* offset, Value* value) {
    Type* const integer = b_.getIntNTy(bytes_of(type) * 8);
    if (value != nullptr) value = b_.CreateBitCast(value, integer);
    Value* result = nullptr;
    if (bytes_of(type) < layout_.word_bytes) {
      result = part_of_word(integer, offset, value);
    } else if (bytes_of(type) == layout_.word_bytes) {
      result = value != nullptr ? store(offset, value) : load(offset);
    } else if (value != nullptr) {
      store(offset, b_.CreateTrunc(value, word_));
      Value* const high = b_.CreateTrunc(b_.CreateLShr(value, 32), word_);
      store(after(offset, 4), high);
    } else {
      Value* const low = b_.CreateZExt(load(offset), integer);
      result = b_.CreateOr(b_.CreateShl(b_.CreateZExt(load(after(offset, 4)), integer), 32), low);
    }
    return value != nullptr ? nullptr : b_.CreateBitCast(result, type);
  }

  Value* part_of_word(Type* type, Value* offset, Value* value) {
    Value* const shift = b_.CreateShl(b_.CreateAnd(b_.CreateZExtOrTrunc(offset, word_), layout_.word_bytes - 1), 3);
    Value* const start =
        b_.CreateAnd(offset, ConstantInt::getSigned(offset->getType(), -std::int64_t{layout_.word_bytes}));
    if (value == nullptr) return b_.CreateTrunc(b_.CreateLShr(load(start), shift), type);
    Value* const others = b_.CreateNot(b_.CreateShl(b_.CreateZExt(Constant::getAllOnesValue(type), word_), shift));
    Value* const bits = b_.CreateShl(b_.CreateZExt(b_.CreateFreeze(value), word_), shift);
    if (isa_and_present<AllocaInst>(location_.object))
      return store(start, b_.CreateOr(b_.CreateAnd(b_.CreateFreeze(load(start)), others), bits));
    // Other threads may be writing the rest of the word.
    b_.CreateAtomicRMW(AtomicRMWInst::And, address(start, layout_.word_bytes), others, {}, AtomicOrdering::Monotonic);
    return b_.CreateAtomicRMW(AtomicRMWInst::Or, address(start, layout_.word_bytes), bits, {},
                              AtomicOrdering::Monotonic);
  }

  Instruction& access_;
  IRBuilder<> b_;
  Location location_;
  WordLayout layout_;
  Type* word_;
};

SmallVector<Instruction*> accesses_of(Module& module, bool with_addresses) {
  SmallVector<Instruction*> accesses;
  for (Function* function : definitions_of(module))
    for (Instruction& access : instructions(*function))
      if (address_of(access) != nullptr && (with_addresses || location_of(access).object != nullptr))
        accesses.push_back(&access);
  return accesses;
}

}  // namespace

SmallVector<Instruction*> object_accesses(Module& module) { return accesses_of(module, false); }

WordLayout word_layout_of(const Value& object) {
  const auto* const variable = dyn_cast<AllocaInst>(&object);
  MDNode* const node = variable != nullptr ? variable->getMetadata(layout_metadata)
                                           : cast<GlobalVariable>(object).getMetadata(layout_metadata);
  WordLayout layout;
  if (node != nullptr) facts::read(node, layout);
  return layout;
}

void access_by_words(Module& module, const Profile& profile) {
  const auto accesses = [&] { return accesses_of(module, profile.has_typed_buffers); };
  MapVector<Value*, WordLayout> layouts;
  for (const Instruction* access : accesses()) {
    WordLayout& layout = layouts[location_of(*access).object];
    const unsigned bytes = bytes_of(accessed_type(*access));
    if (access->isAtomic() && bytes == 8) layout.word_bytes = 8;
    layout.is_real |= access->isAtomic() && accessed_type(*access)->isFloatingPointTy();
    layout.in_fours = (layout.in_fours || bytes == 16) && layout.word_bytes == 4;
  }
  for (const Instruction* access : accesses()) {
    const bool needs_words = access->isAtomic() || access->isVolatile() ||
                             (isa<StoreInst>(access) && bytes_of(accessed_type(*access)) != 16);
    if (profile.has_typed_buffers && needs_words) layouts[location_of(*access).object].in_fours = false;
  }
  for (Instruction* access : accesses()) {
    const unsigned word_bytes = layouts[location_of(*access).object].word_bytes;
    if (access->isAtomic() && bytes_of(accessed_type(*access)) != word_bytes) emulate_atomic(*access, word_bytes);
  }
  for (Instruction* access : accesses()) WordAccess(*access, layouts[location_of(*access).object]).rewrite();
  for (const auto& [object, layout] : layouts) {
    auto* const node = cast<MDNode>(facts::write(layout, module.getContext()));
    if (auto* variable = dyn_cast_if_present<AllocaInst>(object)) variable->setMetadata(layout_metadata, node);
    if (auto* global = dyn_cast_if_present<GlobalVariable>(object)) global->setMetadata(layout_metadata, node);
  }
}

}  // namespace weft::compiler
