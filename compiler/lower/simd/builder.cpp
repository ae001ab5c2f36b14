#include "compiler/lower/simd/builder.hpp"

namespace weft::compiler::simd {

unsigned count(const Type* type) { return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1; }

Constant* integer_like(const Value* value, std::int64_t number) {
  return ConstantInt::get(value->getType(), APInt(64, number, true).sextOrTrunc(width(value)));
}

Value* Builder::lane(Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? CreateExtractElement(value, index) : value;
}

SmallVector<Value*> Builder::lanes(Value* value) {
  return map_to_vector(seq(count(value)), [&](unsigned index) { return lane(value, index); });
}

Value* Builder::vector_of(unsigned lanes, function_ref<Value*(unsigned)> lane_at) {
  const auto values = map_to_vector(seq(lanes), lane_at);
  Value* vector = PoisonValue::get(FixedVectorType::get(values.front()->getType(), lanes));
  for (const auto [index, value] : enumerate(values)) vector = CreateInsertElement(vector, value, index);
  return vector;
}

Value* Builder::pick(Value* a, Value* b, unsigned lanes, function_ref<unsigned(unsigned)> source_of) {
  return CreateShuffleVector(a, b, to_vector_of<int>(map_range(seq(lanes), source_of)));
}

Value* Builder::every(Value* value, unsigned step, unsigned first) {
  return pick(value, value, count(value) / step, [&](unsigned i) { return first + i * step; });
}

Value* Builder::join(Value* low, Value* high) {
  return pick(low, high, 2 * count(low), [](unsigned i) { return i; });
}

Value* Builder::with_count(Value* value, unsigned lanes) {
  if (count(value) == lanes) return value;
  return pick(value, zero_like(value), lanes, [&](unsigned i) { return std::min(i, count(value)); });
}

Value* Builder::of_pairs(Value* a, Value* b, unsigned block, unsigned member) {
  return pick(a, b, count(a), [&](unsigned i) {
    const unsigned half = block / 2, within = i % block;
    return (within < half ? 0 : count(a)) + (i - within) + 2 * (within % half) + member;
  });
}

Value* Builder::look_up(Value* table, Value* indices) {
  // A target without vectors chooses among all the table's lanes, so narrow ones are looked up a word at a time.
  const unsigned per_word = std::max(32 / width(table), 1U);
  Value* const words =
      per_word == 1 ? table : CreateBitCast(table, FixedVectorType::get(getInt32Ty(), count(table) / per_word));
  return vector_of(count(indices), [&](unsigned i) {
    Value* const index = CreateZExtOrTrunc(lane(indices, i), getInt32Ty());
    if (per_word == 1) return CreateExtractElement(table, index);
    Value* const word = CreateExtractElement(words, CreateLShr(index, Log2_32(per_word)));
    Value* const offset = CreateShl(CreateAnd(index, per_word - 1), Log2_32(width(table)));
    return CreateTrunc(CreateLShr(word, offset), table->getType()->getScalarType());
  });
}

Value* Builder::fold(Value* value, function_ref<Value*(Value*, Value*)> combine) {
  while (count(value) > 1) {
    Value *const even = every(value, 2, 0), *const odd = every(value, 2, 1);
    value = combine(even, odd);
  }
  return lane(value, 0);
}

Value* Builder::sum_runs(Value* value, unsigned run) {
  if (run == 1) return value;
  Value *const even = every(value, 2, 0), *const odd = every(value, 2, 1);
  return sum_runs(CreateAdd(even, odd), run / 2);
}

Value* Builder::bits(Value* value) {
  return CreateBitCast(value, value->getType()->getWithNewType(getIntNTy(width(value))));
}

Value* Builder::pack_bits(Value* flags, Type* integer) {
  Value* packed = Constant::getNullValue(integer);
  // A lane that is never used may be poison, which must not spoil its neighbours.
  for (const auto [index, flag] : enumerate(lanes(CreateFreeze(flags))))
    packed = CreateOr(CreateShl(CreateZExt(flag, integer), index), packed);
  return packed;
}

Value* Builder::flags(Value* mask, unsigned lanes) {
  if (mask->getType()->isVectorTy()) return with_count(mask, lanes);
  return vector_of(lanes,
                   [&](unsigned i) { return CreateIsNotNull(CreateAnd(mask, APInt::getOneBitSet(width(mask), i))); });
}

Value* Builder::with_width(Value* value, unsigned bits, bool is_signed) {
  return CreateIntCast(value, value->getType()->getWithNewBitWidth(bits), is_signed);
}

Value* Builder::saturate(Value* value, unsigned bits, bool from_signed, bool to_signed) {
  if (from_signed)
    value = CreateBinaryIntrinsic(Intrinsic::smax, value, integer_like(value, to_signed ? minIntN(bits) : 0));
  Value* const highest = integer_like(value, maxIntN(to_signed ? bits : bits + 1));
  return with_width(CreateBinaryIntrinsic(from_signed ? Intrinsic::smin : Intrinsic::umin, value, highest), bits,
                    false);
}

Value* Builder::shift(Instruction::BinaryOps direction, Value* value, Value* amount) {
  Value* const top = integer_like(amount, width(value) - 1);
  Value* const is_large = CreateICmpUGT(amount, top);
  amount = with_width(CreateSelect(is_large, top, amount), width(value), false);
  if (amount->getType() != value->getType()) amount = CreateVectorSplat(count(value), amount);
  Value* const shifted = CreateBinOp(direction, value, amount);
  return direction == Instruction::AShr ? shifted : CreateSelect(is_large, zero_like(value), shifted);
}

Value* Builder::absolute(Value* value) {
  return value->getType()->isFPOrFPVectorTy() ? CreateUnaryIntrinsic(Intrinsic::fabs, value)
                                              : CreateBinaryIntrinsic(Intrinsic::abs, value, getFalse());
}

Value* Builder::difference(Value* a, Value* b, bool is_signed) {
  Value* const larger = CreateBinaryIntrinsic(is_signed ? Intrinsic::smax : Intrinsic::umax, a, b);
  return CreateSub(larger, CreateBinaryIntrinsic(is_signed ? Intrinsic::smin : Intrinsic::umin, a, b));
}

Value* Builder::product(Value* a, Value* b, unsigned bits, bool a_is_signed, bool b_is_signed) {
  a = with_width(a, bits, a_is_signed);
  return CreateMul(a, with_width(b, bits, b_is_signed));
}

Value* Builder::round(Value* value, Rounding mode) {
  constexpr Intrinsic::ID functions[] = {Intrinsic::roundeven, Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc};
  return CreateUnaryIntrinsic(functions[static_cast<int>(mode)], value);
}

Value* Builder::narrow(Value* value, Type* element, Rounding mode) {
  Value* const nearest = CreateFPTrunc(value, value->getType()->getWithNewType(element));
  Value* const pattern = bits(nearest);
  if (mode == Rounding::nearest) return pattern;
  // The wanted number is the nearest or its neighbour, whose bits differ by one.
  Value *const exact = absolute(value), *const rounded = absolute(CreateFPExt(nearest, value->getType()));
  Value* const inward = CreateSub(pattern, CreateZExt(CreateFCmpOGT(rounded, exact), pattern->getType()));
  if (mode == Rounding::to_zero) return inward;
  Value* const outward = CreateAdd(pattern, CreateZExt(CreateFCmpOLT(rounded, exact), pattern->getType()));
  return mode == Rounding::down ? CreateSelect(signs(value), outward, inward)
                                : CreateSelect(signs(value), inward, outward);
}

Value* Builder::half_bits(Value* value, Rounding mode) {
  Value *const number = narrow(value, getHalfTy(), mode), *const whole = bits(value);
  Value* const sign = CreateAnd(CreateLShr(whole, 16), 0x8000);
  Value* const nan = with_width(CreateOr(CreateOr(CreateAnd(CreateLShr(whole, 13), 0x1ff), 0x7e00), sign), 16, false);
  return CreateSelect(CreateFCmpUNO(value, value), nan, number);
}

Value* Builder::flush_denormals(Value* value) {
  Value* const whole = bits(value);
  Value* const is_tiny = CreateIsNull(CreateAnd(whole, bits(ConstantFP::getInfinity(value->getType()))));
  return CreateBitCast(CreateSelect(is_tiny, CreateAnd(whole, APInt::getSignMask(width(value))), whole),
                       value->getType());
}

void Builder::only_if(Value* condition, function_ref<void()> body) {
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, place_.getIterator(), false));
  body();
  SetInsertPoint(&place_);
}

Value* Builder::load_if(Value* condition, Value* address, Align alignment, Value* otherwise) {
  BasicBlock* const before = GetInsertBlock();
  LoadInst* load = nullptr;
  only_if(condition, [&] { load = CreateAlignedLoad(otherwise->getType(), address, alignment); });
  PHINode* const value = CreatePHI(otherwise->getType(), 2);
  value->addIncoming(otherwise, before);
  value->addIncoming(load, load->getParent());
  return value;
}

void Builder::store_if(Value* condition, Value* address, Align alignment, Value* value) {
  only_if(condition, [&] { CreateAlignedStore(value, address, alignment); });
}

void Builder::store_lanes(Value* selected, Value* start, Value* values) {
  for (const auto [index, flag] : enumerate(lanes(selected))) {
    Value* const address = element_at(start, values, index);
    store_if(flag, address, Align(), lane(values, index));
  }
}

Value* Builder::element_at(Value* start, const Value* like, unsigned index) {
  return CreateConstGEP1_64(like->getType()->getScalarType(), start, index);
}

}  // namespace weft::compiler::simd
