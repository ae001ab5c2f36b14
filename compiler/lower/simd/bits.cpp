// Bit manipulation: BMI, carries, checksums and products of polynomials.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

constexpr std::uint32_t castagnoli_polynomial = 0x82f63b78, ieee_polynomial = 0xedb88320;

Value* low_bits(Operation& o, Value* value, Value* how_many) {
  return o.CreateAnd(value,
                     o.CreateNot(o.shift(Instruction::Shl, integer_like(value, -1), o.CreateAnd(how_many, 0xff))));
}

Value* extract_field(Operation& o) {
  Value* const field = o.shift(Instruction::LShr, o[0], o.CreateAnd(o[1], 0xff));
  return low_bits(o, field, o.CreateLShr(o[1], 8));
}

/// Moves bits between the positions of a mask and the low end.
Value* move_bits(Operation& o) {
  const bool deposits = o.has("pdep");
  Value *result = zero_like(o[0]), *packed = result;
  for (const unsigned i : seq(width(o[0]))) {
    Value *const spread = integer_like(o[0], i), *const is_selected = o.CreateAnd(o.CreateLShr(o[1], i), 1);
    Value* const bit = o.CreateAnd(o.CreateLShr(o[0], deposits ? packed : spread), is_selected);
    result = o.CreateOr(o.CreateShl(bit, deposits ? spread : packed), result);
    packed = o.CreateAdd(packed, is_selected);
  }
  return result;
}

Value* add_with_carry(Operation& o) {
  const Intrinsic::ID step = o.has("add") ? Intrinsic::uadd_with_overflow : Intrinsic::usub_with_overflow;
  Value *value = o[1], *carry = o.getFalse();
  for (Value* term : {o[2], o.CreateZExt(o.CreateIsNotNull(o[0]), value->getType())}) {
    Value* const both = o.CreateBinaryIntrinsic(step, value, term);
    value = o.CreateExtractValue(both, 0);
    carry = o.CreateOr(o.CreateExtractValue(both, 1), carry);
  }
  return o.CreateInsertValue(o.CreateInsertValue(PoisonValue::get(o.type), o.CreateZExt(carry, o.getInt8Ty()), 0),
                             value, 1);
}

Value* checksum(Operation& o, std::uint32_t polynomial, unsigned bits) {
  Value* const data = o.with_width(o[1], bits, false);
  Value* sum = o.with_width(o[0], 32, false);
  for (const unsigned i : seq(bits)) {
    if (i % 32 == 0) sum = o.CreateXor(sum, o.with_width(o.CreateLShr(data, i), 32, false));
    Value* const term = o.CreateAnd(o.CreateNeg(o.CreateAnd(sum, 1)), polynomial);
    sum = o.CreateXor(o.CreateLShr(sum, 1), term);
  }
  return o.CreateZExt(sum, o.type);
}

Value* arm_checksum(Operation& o) {
  return checksum(o, o.has("32c") ? castagnoli_polynomial : ieee_polynomial,
                  8U << StringRef("bhwx").find(o.name.back()));
}

/// Multiplies without carries. Returns the low and the high half of each product, as neighbouring lanes.
Value* polynomial_product(Operation& o, Value* a, Value* b) {
  Value *low = zero_like(a), *high = low;
  for (const unsigned i : seq(width(a))) {
    Value* const term = o.CreateAnd(a, o.CreateNeg(o.CreateAnd(o.CreateLShr(b, i), 1)));
    low = o.CreateXor(o.CreateShl(term, i), low);
    if (i != 0) high = o.CreateXor(o.CreateLShr(term, width(a) - i), high);
  }
  return o.vector_of(2 * count(a), [&](unsigned i) { return o.lane(i % 2 == 0 ? low : high, i / 2); });
}

Value* multiply_chosen_halves(Operation& o) {
  Value* const a = o.every(o[0], 2, o.immediate(2) & 1);
  return polynomial_product(o, a, o.every(o[1], 2, o.immediate(2) >> 4 & 1));
}

constexpr Rule rules[] = {
    {R"(bextr\.(32|64))", extract_field},
    {R"(bzhi\.(32|64))", [](Operation& o) { return low_bits(o, o[0], o[1]); }},
    {R"((pdep|pext)\.(32|64))", move_bits},
    {R"((addcarry|subborrow)\.(32|64))", add_with_carry},
    {R"(crc32\..*)", [](Operation& o) { return checksum(o, castagnoli_polynomial, width(o[1])); }},
    {"crc32c?[bhwx]", arm_checksum},
    {"pclmulqdq", multiply_chosen_halves},
    {"pmul", [](Operation& o) { return o.every(polynomial_product(o, o[0], o[1]), 2, 0); }},
    {"pmull(64)?", [](Operation& o) { return o.CreateBitCast(polynomial_product(o, o[0], o[1]), o.type); }},
};

}  // namespace

Rules bit_rules() { return rules; }

}  // namespace weft::compiler::simd
