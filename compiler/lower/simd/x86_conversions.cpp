// Conversions between x86's number formats.
#include "compiler/lower/simd/rules.hpp"

#include <cmath>

namespace weft::compiler::simd {
namespace {

/// The rounding of a conversion that has this many arguments, not counting a mask and an embedded rounding.
Rounding rounding_of(const Operation& o, unsigned arguments) {
  return o.call.arg_size() > arguments + (o.is_masked ? 2 : 0) ? o.embedded_rounding() : Rounding::nearest;
}

/// NaN and all numbers out of range become the lowest signed or the highest unsigned integer.
Value* to_integer(Operation& o) {
  Value* value = o.type->isVectorTy() ? o.with_count(o[0], std::min(count(o[0]), count(o.type))) : o.lane(o[0], 0);
  if (!o.has("cvtt")) value = o.round(value, rounding_of(o, 1));
  Type* const integer = value->getType()->getWithNewType(o.type->getScalarType());
  const int bits = static_cast<int>(integer->getScalarSizeInBits());
  const bool is_signed = !o.has("2u");
  Value* const limit = real_like(value, std::ldexp(1.0, is_signed ? bits - 1 : bits));
  Value* fits = o.CreateFCmpOLT(o.absolute(value), limit);
  if (!is_signed) fits = o.CreateAnd(fits, o.CreateFCmpOGT(value, real_like(value, -1)));
  Value* const converted = is_signed ? o.CreateFPToSI(value, integer) : o.CreateFPToUI(value, integer);
  return o.merge(o.CreateSelect(fits, converted, integer_like(converted, is_signed ? minIntN(bits) : -1)), 1);
}

Value* from_integers(Operation& o) {
  if (rounding_of(o, 1) != Rounding::nearest) return nullptr;
  Type* const real = o[0]->getType()->getWithNewType(o.type->getScalarType());
  return o.merge(o.has("uitofp") || o.has("uqq") ? o.CreateUIToFP(o[0], real) : o.CreateSIToFP(o[0], real), 1);
}

Value* from_one_integer(Operation& o) {
  if (rounding_of(o, 2) != Rounding::nearest) return nullptr;
  Type* const real = o.type->getScalarType();
  return o.CreateInsertElement(o[0], o.has("usi") ? o.CreateUIToFP(o[1], real) : o.CreateSIToFP(o[1], real),
                               std::uint64_t{0});
}

Value* to_other_precision(Operation& o, Value* value, Rounding mode) {
  Type* const real = value->getType()->getWithNewType(o.type->getScalarType());
  return width(value) == 32 ? o.CreateFPExt(value, real) : o.CreateBitCast(o.narrow(value, o.getFloatTy(), mode), real);
}

Value* change_precision(Operation& o) { return o.merge(to_other_precision(o, o[0], rounding_of(o, 1)), 1); }

Value* change_first_precision(Operation& o) {
  Value* const converted = o.merge(to_other_precision(o, o.with_count(o[1], 1), rounding_of(o, 2)), 2);
  return o.CreateInsertElement(o[0], o.lane(converted, 0), std::uint64_t{0});
}

Value* from_halves(Operation& o) {
  return o.merge(o.CreateFPExt(o.CreateBitCast(o[0], o.type->getWithNewType(o.getHalfTy())), o.type), 1);
}

/// Rounds to nearest, and takes denormals for zero.
Value* bfloat_bits(Operation& o, Value* value) {
  Value* const bits = o.bits(o.flush_denormals(value));
  Value* const bias = o.CreateAdd(o.CreateAnd(o.CreateLShr(bits, 16), 1), integer_like(bits, 0x7fff));
  Value *const rounded = o.CreateAdd(bits, bias), *const quiet = o.CreateOr(bits, 0x400000);
  return o.with_width(o.CreateLShr(o.CreateSelect(o.CreateFCmpUNO(value, value), quiet, rounded), 16), 16, false);
}

Value* to_bfloats(Operation& o) {
  Value* const all = o.has("cvtne2") ? o.join(o[1], o[0]) : o[0];
  return o.merge(o.CreateBitCast(bfloat_bits(o, all), all->getType()->getWithNewType(o.getBFloatTy())), 1);
}

/// Narrows integers, into a register or into memory.
Value* narrow_integers(Operation& o) {
  const bool stores = o.name.consume_back(".mem"), is_signed = o.has("pmovs");
  const unsigned bits = 8U << StringRef("bwd").find(o.name.back());
  Value* const wide = o[stores ? 1 : 0];
  Value* const narrow = o.has("pmov.") ? o.with_width(wide, bits, false) : o.saturate(wide, bits, is_signed, is_signed);
  if (!stores) return o.merge(narrow, 1);
  o.store_lanes(o.flags(o[2], count(narrow)), o[0], narrow);
  return o.done();
}

constexpr Rule rules[] = {
    {R"(v?cvtt?\.?[ps][sd]2u?(dq|qq|si)(32|64)?)", to_integer},
    {R"([su]itofp\.round|cvtu?qq2ps)", from_integers},
    {"cvtu?si(64)?2s[sd](32|64)?", from_one_integer},
    {R"(cvt\.?pd2\.?ps|cvtps2pd)", change_precision},
    {R"((cvtsd2ss|cvtss2sd)(\.round)?)", change_first_precision},
    {"vcvtps2ph", [](Operation& o) { return o.merge(o.half_bits(o[0], x86_rounding(o.immediate(1))), 2); }},
    {"vcvtph2ps", from_halves},
    {"v?cvtne2?ps2bf16(128|256)?", to_bfloats},
    {R"(pmov(s|us)?\.[wdq][bwd](\.mem)?)", narrow_integers},
};

}  // namespace

Rules x86_conversion_rules() { return rules; }

}  // namespace weft::compiler::simd
