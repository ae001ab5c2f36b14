// NEON's estimates of reciprocals and their square roots, whose bits the architecture defines.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

/// Takes the top nine bits of a fraction, and returns nine bits of the result for the middle of their interval.
Value* estimate(Operation& o, Value* top) {
  Value* middle = o.CreateOr(o.CreateShl(top, 1), 1);
  Value* inverse = zero_like(middle);
  if (o.has("sqrt")) {
    // The upper half of the range has intervals twice as wide.
    Value* const coarse = o.CreateShl(o.CreateOr(top, 1), 1);
    middle = o.CreateSelect(o.CreateICmpUGE(top, integer_like(top, 256)), coarse, middle);
    for (unsigned bit = 512; bit != 0; bit /= 2) {
      Value *const tried = o.CreateOr(inverse, bit), *const square = o.CreateMul(tried, tried);
      inverse =
          o.CreateSelect(o.CreateICmpULT(o.CreateMul(square, middle), integer_like(top, 1 << 28)), tried, inverse);
    }
  } else {
    inverse = o.CreateUDiv(integer_like(top, 1 << 19), middle);
  }
  return o.CreateLShr(o.CreateAdd(inverse, integer_like(top, 1)), 1);
}

Value* of_fraction(Operation& o) {
  Value* const result = o.CreateShl(estimate(o, o.CreateLShr(o[0], 23)), 23);
  return o.CreateSelect(o.CreateIsNull(o.CreateLShr(o[0], o.has("sqrt") ? 30 : 31)), integer_like(result, -1), result);
}

/// Returns the bits of the estimate for a finite magnitude other than zero.
Value* of_magnitude(Operation& o, Value* magnitude) {
  const fltSemantics& format = o.type->getScalarType()->getFltSemantics();
  const unsigned places = APFloat::semanticsPrecision(format) - 1;
  const std::int64_t bias = APFloat::semanticsMaxExponent(format);
  const auto number = [&](std::int64_t value) { return integer_like(magnitude, value); };

  // A denormal is normalised, and gets an exponent below 1.
  Value* const zeros = o.CreateBinaryIntrinsic(Intrinsic::ctlz, magnitude, o.getFalse());
  Value* const scale = o.CreateBinaryIntrinsic(Intrinsic::usub_sat, zeros, number(width(magnitude) - places - 1));
  Value *const normal = o.CreateShl(magnitude, scale), *const exponent =
                                                           o.CreateSub(o.CreateLShr(normal, places), scale);
  Value* top = o.CreateOr(o.CreateAnd(o.CreateLShr(normal, places - 8), 255), 256);
  if (o.has("sqrt")) top = o.CreateLShr(top, o.CreateAnd(exponent, 1));
  Value* const significand =
      o.CreateShl(o.with_width(estimate(o, o.with_width(top, 32, false)), width(top), false), places - 8);

  // The significand's leading bit adds one to the exponent.
  Value* const lower = o.has("sqrt") ? o.CreateLShr(o.CreateSub(number(3 * bias - 3), exponent), 1)
                                     : o.CreateSub(number(2 * bias - 2), exponent);
  Value* const usual = o.CreateAdd(o.CreateShl(lower, places), significand);
  if (o.has("sqrt")) return usual;
  Value* const denormal = o.shift(Instruction::LShr, significand, o.CreateNeg(lower));
  Value* const finite = o.CreateSelect(o.signs(lower), denormal, usual);
  return o.CreateSelect(o.CreateICmpSLT(exponent, number(-1)), o.bits(ConstantFP::getInfinity(o.type)), finite);
}

Value* of_real(Operation& o) {
  Value *const bits = o.bits(o[0]), *const infinity = o.bits(ConstantFP::getInfinity(o.type));
  Value *const magnitude = o.CreateAnd(bits, APInt::getSignedMaxValue(width(bits))), *const sign =
                                                                                         o.CreateXor(bits, magnitude);
  Value *const nan = o.bits(ConstantFP::getQNaN(o.type)), *result = of_magnitude(o, magnitude);
  result = o.CreateSelect(o.CreateICmpEQ(magnitude, infinity), zero_like(bits), result);
  result = o.has("sqrt") ? o.CreateSelect(o.signs(bits), nan, result) : o.CreateOr(result, sign);
  Value *const pole = o.CreateOr(infinity, sign), *const quiet = o.CreateOr(bits, nan);
  result = o.CreateSelect(o.CreateIsNull(magnitude), pole, result);
  return o.CreateBitCast(o.CreateSelect(o.CreateICmpUGT(magnitude, infinity), quiet, result), o.type);
}

constexpr Rule rules[] = {
    {"urecpe|ursqrte", of_fraction},
    {"frecpe|frsqrte", of_real},
};

}  // namespace

Rules neon_estimate_rules() { return rules; }

}  // namespace weft::compiler::simd
