// NEON's floating-point arithmetic and conversions.
#include "compiler/lower/simd/rules.hpp"

#include <cmath>

namespace weft::compiler::simd {
namespace {

Value* is_quiet_nan(Operation& o, Value* value) {
  Value* const lowest = o.bits(ConstantFP::getQNaN(value->getType()));
  return o.CreateICmpUGE(o.bits(o.absolute(value)), lowest);
}

/// The step of a sum, a minimum or a maximum. NaN wins, except that the "nm" forms prefer a number to a quiet NaN.
Value* combine(Operation& o, Value* a, Value* b) {
  if (o.has("add")) return o.CreateFAdd(a, b);
  if (o.has("nm")) {
    a = o.CreateSelect(is_quiet_nan(o, a), b, a);
    b = o.CreateSelect(is_quiet_nan(o, b), a, b);
  }
  return o.CreateBinaryIntrinsic(o.has("min") ? Intrinsic::minimum : Intrinsic::maximum, a, b);
}

Value* pairwise(Operation& o) {
  Value* const first = o.of_pairs(o[0], o[1], count(o[0]), 0);
  return combine(o, first, o.of_pairs(o[0], o[1], count(o[0]), 1));
}

Value* across(Operation& o) {
  return o.fold(o[0], [&](Value* a, Value* b) { return combine(o, a, b); });
}

Value* compare_magnitudes(Operation& o) {
  Value *const a = o.absolute(o[0]), *const b = o.absolute(o[1]);
  return o.CreateSExt(o.has("ge") ? o.CreateFCmpOGE(a, b) : o.CreateFCmpOGT(a, b), o.type);
}

Value* is_zero_times_infinity(Operation& o) {
  const auto holds = [&](Value* zero, Value* infinite) {
    Value* const is_zero = o.CreateFCmpOEQ(zero, zero_like(zero));
    return o.CreateAnd(is_zero, o.CreateFCmpOEQ(o.absolute(infinite), ConstantFP::getInfinity(o.type)));
  };
  Value* const one_way = holds(o[0], o[1]);
  return o.CreateOr(one_way, holds(o[1], o[0]));
}

/// The factor of a Newton step: 2 - ab, or (3 - ab) / 2, rounded once.
Value* newton_step(Operation& o) {
  Value *a = o[0], *b = o[1], *const start = real_like(a, o.has("sqrt") ? 1.5 : 2);
  if (o.has("sqrt")) {
    // Halving the larger factor is exact wherever the product matters.
    Value *const size = o.absolute(a), *const is_larger = o.CreateFCmpOGT(size, o.absolute(b));
    a = o.CreateFMul(o.CreateSelect(is_larger, o[0], o[1]), real_like(a, 0.5));
    b = o.CreateSelect(is_larger, o[1], o[0]);
  }
  Value* const factor = o.fused(o.CreateFNeg(a), b, start);
  return o.CreateSelect(is_zero_times_infinity(o), start, factor);
}

Value* multiply_extended(Operation& o) {
  Value *const a = o.bits(o[0]), *const is_negative = o.signs(o.CreateXor(a, o.bits(o[1])));
  Value *const two = o.CreateSelect(is_negative, real_like(o[0], -2), real_like(o[0], 2)), *const product =
                                                                                               o.CreateFMul(o[0], o[1]);
  return o.CreateSelect(is_zero_times_infinity(o), two, product);
}

Value* reciprocal_exponent(Operation& o) {
  Value *const bits = o.bits(o[0]), *const field = o.bits(ConstantFP::getInfinity(o.type));
  Value* const highest = o.CreateAnd(o.CreateShl(field, 1), field);
  Value* const exponent = o.CreateBinaryIntrinsic(Intrinsic::umin, o.CreateAnd(o.CreateNot(bits), field), highest);
  Value* const result = o.CreateCopySign(o.CreateBitCast(exponent, o.type), o[0]);
  return o.CreateSelect(o.CreateFCmpUNO(o[0], o[0]), o[0], result);
}

Value* saturated(Operation& o, Value* value) {
  return o.CreateIntrinsic(o.name.back() == 's' ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
                           {o.type, value->getType()}, {value});
}

Value* to_integer(Operation& o) {
  const char mode = o.name[std::strlen("fcvt")];
  if (mode == 'z') return saturated(o, o[0]);
  if (mode == 'a') return saturated(o, o.CreateUnaryIntrinsic(Intrinsic::round, o[0]));
  return saturated(o, o.round(o[0], static_cast<Rounding>(StringRef("nmp").find(mode))));
}

/// Returns a type like `shape` in which numbers of this width can be scaled exactly.
Type* scaling_type(Operation& o, Type* shape, unsigned bits) {
  return shape->getWithNewType(bits == 64 ? o.getDoubleTy() : o.getFloatTy());
}

Value* to_fixed_point(Operation& o) {
  Value* const value = o.CreateFPExt(o[0], scaling_type(o, o.type, width(o[0])));
  return saturated(o, o.CreateFMul(value, real_like(value, std::ldexp(1.0, static_cast<int>(o.immediate(1))))));
}

Value* from_fixed_point(Operation& o) {
  if (width(&o.call) < width(o[0])) return nullptr;  // It would round twice.
  Type* const real = scaling_type(o, o.type, width(&o.call));
  Value* const value = o.has("fxs") ? o.CreateSIToFP(o[0], real) : o.CreateUIToFP(o[0], real);
  return o.CreateFPTrunc(o.CreateFMul(value, real_like(value, std::ldexp(1.0, -static_cast<int>(o.immediate(1))))),
                         o.type);
}

Value* round_to_odd(Operation& o) {
  Value* const inward = o.narrow(o[0], o.getFloatTy(), Rounding::to_zero);
  Value* const is_inexact = o.CreateFCmpONE(o.CreateFPExt(o.CreateBitCast(inward, o.type), o[0]->getType()), o[0]);
  return o.CreateBitCast(o.CreateOr(inward, o.CreateZExt(is_inexact, inward->getType())), o.type);
}

Value* from_halves(Operation& o) {
  return o.CreateFPExt(o.CreateBitCast(o[0], o.type->getWithNewType(o.getHalfTy())), o.type);
}

/// Adds complex numbers, or products with them, after turning them by a multiple of 90 degrees.
Value* complex_arithmetic(Operation& o) {
  const unsigned lanes = count(o.type);
  const unsigned turns =
      StringSwitch<unsigned>(o.name).EndsWith("270", 3).EndsWith("180", 2).EndsWith("90", 1).Default(0);
  Value* turned = o.last();
  for (unsigned turn = 0; turn < turns; ++turn)
    turned = o.pick(o.CreateFNeg(turned), turned, lanes, [&](unsigned i) { return (i ^ 1) + i % 2 * lanes; });
  if (o.has("vcadd")) return o.CreateFAdd(o[0], turned);
  return o.fused(o.pick(o[1], o[1], lanes, [&](unsigned i) { return i - i % 2 + turns % 2; }), turned, o[0]);
}

constexpr Rule rules[] = {
    {"fm(in|ax)(nm)?", [](Operation& o) { return combine(o, o[0], o[1]); }},
    {"(fm(in|ax)(nm)?|fadd)p", pairwise},
    {"(fm(in|ax)(nm)?|fadd)v", across},
    {"fabd", [](Operation& o) { return o.absolute(o.CreateFSub(o[0], o[1])); }},
    {"facg[et]", compare_magnitudes},
    {"frecps|frsqrts", newton_step},
    {"fmulx", multiply_extended},
    {"frecpx", reciprocal_exponent},
    {"fcvt[amnpz][su]", to_integer},
    {"vcvtfp2fx[su]", to_fixed_point},
    {"vcvtfx[su]2fp", from_fixed_point},
    {"fcvtxn", round_to_odd},
    {"vcvtfp2hf", [](Operation& o) { return o.half_bits(o[0], Rounding::nearest); }},
    {"vcvthf2fp", from_halves},
    {R"(vc(add|mla)\.rot.*)", complex_arithmetic},
};

}  // namespace

Rules neon_float_rules() { return rules; }

}  // namespace weft::compiler::simd
