#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/legalise/retyper.hpp"
#include "compiler/legalise/types.hpp"

namespace weft::compiler {
namespace {

struct Leaf {
  Type* type;
  std::uint64_t offset;
};

bool is_compound(const Type* type) { return type->isAggregateType() || type->isVectorTy(); }

unsigned member_count(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Type* member_type(Type* type, unsigned index) { return GetElementPtrInst::getTypeAtIndex(type, index); }

class Flattener final : public Retyper {
 public:
  explicit Flattener(const DataLayout& layout) : layout_(layout) {}

 private:
  SmallVector<Leaf> leaves(Type* type, std::uint64_t offset = 0) const {
    if (!is_compound(type)) return {{type, offset}};
    SmallVector<Leaf> found;
    for (unsigned i = 0; i < member_count(type); ++i) {
      Type* const member = member_type(type, i);
      const std::uint64_t within = type->isStructTy()
                                       ? layout_.getStructLayout(cast<StructType>(type))->getElementOffset(i)
                                       : i * layout_.getTypeAllocSize(member);
      append_range(found, leaves(member, offset + within));
    }
    return found;
  }

  SmallVector<Type*, 2> part_types(Type* type) const override {
    if (!is_compound(type)) return {};
    return map_to_vector<2>(leaves(type), [](const Leaf& leaf) { return leaf.type; });
  }

  Parts split_constant(Constant& constant) override {
    Parts result;
    for (unsigned i = 0; i < member_count(constant.getType()); ++i)
      append_range(result, parts(constant.getAggregateElement(i)));
    return result;
  }

  /// How many leaves come before the member at this path.
  std::size_t position(Type* type, ArrayRef<unsigned> path) const {
    std::size_t before = 0;
    for (const unsigned index : path) {
      for (unsigned i = 0; i < index; ++i) before += leaves(member_type(type, i)).size();
      type = member_type(type, index);
    }
    return before;
  }

  Parts reinterpret(IRBuilderBase& builder, Instruction& conversion) {
    const Parts from = parts(conversion.getOperand(0));
    const unsigned from_bits = from[0]->getType()->getPrimitiveSizeInBits(),
                   to_bits = conversion.getType()->getScalarSizeInBits();
    Parts result;
    for (const Leaf& leaf : leaves(conversion.getType())) {
      const unsigned begin = result.size() * to_bits;
      Value* bits = builder.getIntN(to_bits, 0);
      for (unsigned i = begin / from_bits; i * from_bits < begin + to_bits; ++i) {
        Value* piece = builder.CreateBitCast(from[i], builder.getIntNTy(from_bits));
        if (i * from_bits < begin) piece = builder.CreateLShr(piece, begin - i * from_bits);
        piece = builder.CreateZExtOrTrunc(piece, bits->getType());
        // A lane that is never used may be poison, which must not spoil its neighbours.
        if (from_bits != to_bits) piece = builder.CreateFreeze(piece);
        bits = builder.CreateOr(i * from_bits > begin ? builder.CreateShl(piece, i * from_bits - begin) : piece, bits);
      }
      result.push_back(builder.CreateBitCast(bits, leaf.type));
    }
    return result;
  }

  Parts access(IRBuilderBase& builder, Instruction& instruction) {
    auto* const store = dyn_cast<StoreInst>(&instruction);
    const Parts stored = store != nullptr ? parts(store->getValueOperand()) : Parts();
    Parts loaded;
    for (const auto [i, leaf] : enumerate(leaves(getLoadStoreType(&instruction)))) {
      Value* const address =
          builder.CreateConstGEP1_64(builder.getInt8Ty(), getLoadStorePointerOperand(&instruction), leaf.offset);
      const Align alignment = commonAlignment(getLoadStoreAlignment(&instruction), leaf.offset);
      if (store != nullptr) {
        builder.CreateAlignedStore(stored[i], address, alignment, instruction.isVolatile());
      } else {
        LoadInst* const load = builder.CreateAlignedLoad(leaf.type, address, alignment, instruction.isVolatile());
        load->copyMetadata(instruction, {LLVMContext::MD_invariant_load});
        loaded.push_back(load);
      }
    }
    return loaded;
  }

  Parts lanes(IRBuilderBase& builder, Instruction& instruction) {
    Parts vector = parts(instruction.getOperand(0));
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      append_range(vector, parts(shuffle->getOperand(1)));
      return map_to_vector<2>(shuffle->getShuffleMask(), [&](int lane) { return vector[std::max(lane, 0)]; });
    }
    Value* const index = instruction.getOperand(instruction.getNumOperands() - 1);
    const auto choose = [&](std::size_t lane, Value* yes, Value* no) {
      if (auto* known = dyn_cast<ConstantInt>(index)) return known->equalsInt(lane) ? yes : no;
      return builder.CreateSelect(builder.CreateICmpEQ(index, ConstantInt::get(index->getType(), lane)), yes, no);
    };
    Value* extracted = vector[0];
    for (auto [lane, value] : enumerate(vector)) {
      if (isa<InsertElementInst>(instruction)) {
        value = choose(lane, instruction.getOperand(1), value);
      } else {
        extracted = choose(lane, value, extracted);
      }
    }
    return isa<InsertElementInst>(instruction) ? vector : Parts{extracted};
  }

  Parts rewrite(IRBuilderBase& builder, Instruction& instruction) override {
    if (auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
      const Parts whole = parts(extract->getAggregateOperand());
      return Parts(ArrayRef(whole).slice(position(extract->getAggregateOperand()->getType(), extract->getIndices()),
                                         leaves(extract->getType()).size()));
    }
    if (auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
      Parts whole = parts(insert->getAggregateOperand());
      copy(parts(insert->getInsertedValueOperand()), whole.begin() + position(insert->getType(), insert->getIndices()));
      return whole;
    }
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      Value* const old = builder.CreateExtractValue(builder.Insert(exchange->clone()), 0);
      return {old, builder.CreateICmpEQ(old, exchange->getCompareOperand())};
    }
    if (is_texture_access(instruction)) {
      Value* const words = builder.Insert(instruction.clone());
      return map_to_vector<2>(seq(4U), [&](unsigned lane) { return builder.CreateExtractElement(words, lane); });
    }
    if (isa<LoadInst, StoreInst>(instruction)) return access(builder, instruction);
    if (isa<BitCastInst>(instruction)) return reinterpret(builder, instruction);
    if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return lanes(builder, instruction);
    unexpected(instruction);
  }

  const DataLayout& layout_;
};

}  // namespace

void flatten_aggregates(Function& function) { Flattener(function.getDataLayout()).run(function); }

}  // namespace weft::compiler
