// NEON's integer arithmetic and shifts. A name starts with "s" if its operands are signed.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

bool is_signed(const Operation& o) { return o.name.starts_with("s"); }
Instruction::BinaryOps rightwards(const Operation& o) { return is_signed(o) ? Instruction::AShr : Instruction::LShr; }
Value* sign_bit_like(const Value* value) { return integer_like(value, minIntN(width(value))); }

/// The step of a sum, a minimum or a maximum.
Value* combine(Operation& o, Value* a, Value* b) {
  if (o.has("add")) return o.CreateAdd(a, b);
  if (o.has("min")) return o.CreateBinaryIntrinsic(is_signed(o) ? Intrinsic::smin : Intrinsic::umin, a, b);
  return o.CreateBinaryIntrinsic(is_signed(o) ? Intrinsic::smax : Intrinsic::umax, a, b);
}

Value* pairwise(Operation& o) {
  Value* const first = o.of_pairs(o[0], o[1], count(o[0]), 0);
  return combine(o, first, o.of_pairs(o[0], o[1], count(o[0]), 1));
}

Value* across(Operation& o) {
  Value* const values = o.has("addl") ? o.doubled(o[0], is_signed(o)) : o[0];
  return o.CreateIntCast(o.fold(values, [&](Value* a, Value* b) { return combine(o, a, b); }), o.type, is_signed(o));
}

Value* saturating(Operation& o, bool as_signed, Value* a, Value* b) {
  if (o.has("add")) return o.CreateBinaryIntrinsic(as_signed ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, a, b);
  return o.CreateBinaryIntrinsic(as_signed ? Intrinsic::ssub_sat : Intrinsic::usub_sat, a, b);
}

/// Flipping the sign bit moves the first operand's range onto that of the second.
Value* add_mixed_signs(Operation& o) {
  return o.CreateXor(saturating(o, !is_signed(o), o.CreateXor(o[0], sign_bit_like(o[0])), o[1]), sign_bit_like(o[0]));
}

Value* negate_saturating(Operation& o) {
  Value* const negated = saturating(o, true, zero_like(o[0]), o[0]);
  return o.has("abs") ? o.CreateBinaryIntrinsic(Intrinsic::smax, negated, o[0]) : negated;
}

Value* halving(Operation& o) {
  Value* const half = o.CreateBinOp(rightwards(o), o.CreateXor(o[0], o[1]), integer_like(o[0], 1));
  if (o.has("sub")) return o.CreateSub(half, o.CreateAnd(o.CreateNot(o[0]), o[1]));
  return o.has("rh") ? o.CreateSub(o.CreateOr(o[0], o[1]), half) : o.CreateAdd(o.CreateAnd(o[0], o[1]), half);
}

/// Shifts right by one more than `amount`, and may round to nearest.
Value* shift_right(Operation& o, Value* value, Value* amount, bool rounds) {
  Value* const nearly = o.shift(rightwards(o), value, amount);
  Value* const shifted = o.CreateBinOp(rightwards(o), nearly, integer_like(value, 1));
  return rounds ? o.CreateAdd(shifted, o.CreateAnd(nearly, 1)) : shifted;
}

Value* high_half(Operation& o) {
  Value* const whole = o.has("add") ? o.CreateAdd(o[0], o[1]) : o.CreateSub(o[0], o[1]);
  return o.CreateTrunc(shift_right(o, whole, o.getInt32(width(&o.call) - 1), o.name.starts_with("r")), o.type);
}

Value* narrow(Operation& o) {
  o.name.consume_front("scalar.");
  Value* const value = o.has("shr") ? shift_right(o, o[0], o.CreateSub(o[1], o.getInt32(1)), o.has("rshr")) : o[0];
  if (!o.has("q")) return o.CreateTrunc(value, o.type);
  return o.saturate(value, width(&o.call), is_signed(o), is_signed(o) && !o.has("un"));
}

/// Shifts left by each lane's low byte, or right if that is negative.
Value* shift(Operation& o) {
  Value *const amount = o.with_width(o[1], 8, false), *const value = o[0];
  Value* left = o.shift(Instruction::Shl, value, amount);
  if (o.has("q")) {
    const bool stays_signed = is_signed(o) && !o.has("shlu");
    Value* limit = integer_like(value, -1);
    if (is_signed(o))
      limit =
          o.CreateXor(o.CreateAShr(value, width(value) - 1), stays_signed ? o.CreateNot(sign_bit_like(value)) : limit);
    Value* fits = o.CreateICmpEQ(o.shift(stays_signed ? Instruction::AShr : Instruction::LShr, left, amount), value);
    if (o.has("shlu")) fits = o.CreateAnd(fits, o.CreateIsNotNeg(value));
    left = o.CreateSelect(fits, left, limit);
  }
  Value* const right = shift_right(o, value, o.CreateNot(amount), o.has("rshl"));
  return o.CreateSelect(o.signs(amount), right, left);
}

Value* shift_and_insert(Operation& o) {
  const auto direction = o.has("sli") ? Instruction::Shl : Instruction::LShr;
  Value* const kept = o.CreateAnd(o[0], o.CreateNot(o.shift(direction, integer_like(o[0], -1), o[2])));
  return o.CreateOr(kept, o.shift(direction, o[1], o[2]));
}

Value* long_product(Operation& o, Value* a, Value* b) {
  return o.product(a, b, 2 * width(a), is_signed(o), is_signed(o));
}

Value* doubled_product(Operation& o) {
  Value* const product = long_product(o, o[0], o[1]);
  return o.CreateBinaryIntrinsic(Intrinsic::sadd_sat, product, product);
}

/// The high half of twice the product, which may be added to or subtracted from an accumulator before it saturates.
Value* doubled_high_product(Operation& o) {
  const bool accumulates = !o.has("mulh");
  Value* factor = o[accumulates ? 2 : 1];
  if (o.has("lane")) factor = o.CreateVectorSplat(count(o.type), o.CreateExtractElement(factor, o[2]));
  Value* product = long_product(o, o[accumulates ? 1 : 0], factor);
  if (o.has("mlsh")) product = o.CreateNeg(product);
  Value* high = shift_right(o, product, o.getInt32(width(factor) - 2), o.has("qrd"));
  if (accumulates) high = o.CreateAdd(high, o.doubled(o[0], true));
  return o.saturate(high, width(factor), true, true);
}

Value* dot_product(Operation& o) {
  return o.CreateAdd(o[0], o.sum_runs(o.product(o[1], o[2], 32, is_signed(o), o.has("sdot")), 4));
}

Value* count_sign_bits(Operation& o) {
  Value* const rest = o.CreateXor(o[0], o.CreateAShr(o[0], width(o[0]) - 1));
  return o.CreateSub(o.CreateBinaryIntrinsic(Intrinsic::ctlz, rest, o.getFalse()), integer_like(rest, 1));
}

/// An index beyond the table gives zero, or with "tbx" the first argument's lane.
Value* look_up(Operation& o) {
  const unsigned first = o.has("tbx") ? 1 : 0, bytes = 16 * (o.name.back() - '0');
  Value* const table = o.vector_of(bytes, [&](unsigned i) { return o.lane(o[first + i / 16], i % 16); });
  Value* const is_inside = o.CreateICmpULT(o.last(), integer_like(o.last(), bytes));
  Value* const found = o.look_up(table, o.CreateSelect(is_inside, o.last(), zero_like(o.last())));
  return o.CreateSelect(is_inside, found, o.has("tbx") ? o[0] : zero_like(found));
}

constexpr Rule rules[] = {
    {"[su]m(in|ax)", [](Operation& o) { return combine(o, o[0], o[1]); }},
    {"([su]m(in|ax)|add)p", pairwise},
    {"[su](min|max|addl?)v", across},
    {"[su]addlp", [](Operation& o) { return o.sum_runs(o.doubled(o[0], is_signed(o)), 2); }},
    {"[su]q(add|sub)", [](Operation& o) { return saturating(o, is_signed(o), o[0], o[1]); }},
    {"suqadd|usqadd", add_mixed_signs},
    {"abs", [](Operation& o) { return o.absolute(o[0]); }},
    {"sq(abs|neg)", negate_saturating},
    {"[su]abd", [](Operation& o) { return o.difference(o[0], o[1], is_signed(o)); }},
    {"[su](r?hadd|hsub)", halving},
    {"r?(add|sub)hn", high_half},
    {R"(rshrn|[su]qr?shru?n|(scalar\.)?[su]qxtu?n)", narrow},
    {"[su]q?r?shl|sqshlu", shift},
    {"vs[lr]i", shift_and_insert},
    {"[su]mull", [](Operation& o) { return long_product(o, o[0], o[1]); }},
    {R"(sqdmull|sqdmulls\.scalar)", doubled_product},
    {R"(sqr?dmulh(\.laneq?)?|sqrdml[as]h)", doubled_high_product},
    {"(s|u|us)dot", dot_product},
    {"cls", count_sign_bits},
    {"tb[lx][1-4]", look_up},
};

}  // namespace

Rules neon_integer_rules() { return rules; }

}  // namespace weft::compiler::simd
