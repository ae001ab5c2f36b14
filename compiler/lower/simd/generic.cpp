// LLVM's own vector operations that Clang makes of intrinsics, and that the scalariser does not split.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

Value* combine(Operation& o, Value* a, Value* b) {
  const StringRef kind = o.name.rsplit('.').second;
  if (o.has("min") || o.has("max")) {
    const bool is_number = kind == "fmin" || kind == "fmax";
    const std::string function = ("llvm." + kind.ltrim('f') + (is_number ? "num" : "")).str();
    return o.CreateBinaryIntrinsic(Intrinsic::lookupIntrinsicID(function), a, b);
  }
  return o.CreateBinOp(StringSwitch<Instruction::BinaryOps>(kind)
                           .Case("add", Instruction::Add)
                           .Case("mul", Instruction::Mul)
                           .Case("and", Instruction::And)
                           .Case("or", Instruction::Or)
                           .Case("xor", Instruction::Xor)
                           .Case("fadd", Instruction::FAdd)
                           .Default(Instruction::FMul),
                       a, b);
}

Value* reduce(Operation& o) {
  SmallVector<Value*> values = o.lanes(o.last());
  const bool has_start = o.call.arg_size() == 2;
  // Where the order is free, the hosts' back ends combine the two halves.
  while ((!has_start || o.call.hasAllowReassoc()) && values.size() % 2 == 0) {
    const unsigned half = values.size() / 2;
    for (const unsigned i : seq(half)) values[i] = combine(o, values[i], values[half + i]);
    values.truncate(half);
  }
  Value* result = has_start ? o[0] : nullptr;
  for (Value* value : values) result = result == nullptr ? value : combine(o, result, value);
  return result;
}

/// Visits each lane with its flag, and the address and alignment that it has in a masked access.
void for_each_access(Operation& o, unsigned pointer, Value* values,
                     function_ref<void(unsigned, Value*, Value*, Align)> visit) {
  Type* const element = values->getType()->getScalarType();
  const Align alignment =
      commonAlignment(o.call.getParamAlign(pointer).valueOrOne(), o.call.getDataLayout().getTypeStoreSize(element));
  const bool is_packed = o.has("expand") || o.has("compress");
  Value* next = o[pointer];
  for (const auto [index, flag] : enumerate(o.lanes(o[pointer + 1]))) {
    const bool is_listed = next->getType()->isVectorTy();
    visit(index, flag, is_listed ? o.lane(next, index) : next, alignment);
    if (!is_listed) next = o.CreateGEP(element, next, is_packed ? o.CreateZExt(flag, o.getInt64Ty()) : o.getInt64(1));
  }
}

Value* load(Operation& o) {
  Value* result = o.last();
  for_each_access(o, 0, result, [&](unsigned index, Value* flag, Value* address, Align alignment) {
    result = o.CreateInsertElement(result, o.load_if(flag, address, alignment, o.lane(result, index)), index);
  });
  return result;
}

Value* store(Operation& o) {
  for_each_access(o, 1, o[0], [&](unsigned index, Value* flag, Value* address, Align alignment) {
    o.store_if(flag, address, alignment, o.lane(o[0], index));
  });
  return o.done();
}

bool is_vector_of_bits(const Type* type) { return isa<FixedVectorType>(type) && type->isIntOrIntVectorTy(1); }

constexpr Rule rules[] = {
    {R"(reduce\.(f?add|f?mul|and|or|xor|[suf]m(in|ax)|fm(in|ax)imum))", reduce},
    {"load|gather|expandload", load},
    {"store|scatter|compressstore", store},
};

}  // namespace

Rules generic_rules() { return rules; }

void expand_cast_of_bits(BitCastInst& conversion) {
  const bool packs = is_vector_of_bits(conversion.getSrcTy());
  if (packs == is_vector_of_bits(conversion.getDestTy())) return;
  Builder b(conversion);
  Type* const integer = b.getIntNTy(conversion.getType()->getPrimitiveSizeInBits());
  Value* const from = conversion.getOperand(0);
  replace(conversion, packs ? b.CreateBitCast(b.pack_bits(from, integer), conversion.getType())
                            : b.flags(b.CreateBitCast(from, integer), count(&conversion)));
}

}  // namespace weft::compiler::simd
