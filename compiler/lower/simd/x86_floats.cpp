// Floating-point arithmetic and comparisons, from SSE to AVX-512.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

/// Whether the operation works on the first lane alone.
bool is_scalar(const Operation& o) { return o.has(".ss") || o.has(".sd"); }

/// Masks the result. A scalar operation takes its other lanes from the first argument.
Value* finish(Operation& o, Value* result, unsigned masking) {
  result = o.merge(result, masking);
  return is_scalar(o) ? o.CreateInsertElement(o[0], o.lane(result, 0), std::uint64_t{0}) : result;
}

/// Returns the second operand if either is NaN, or if both are zeros.
Value* extreme(Operation& o) {
  return finish(o, o.CreateSelect(o.has("min") ? o.CreateFCmpOLT(o[0], o[1]) : o.CreateFCmpOGT(o[0], o[1]), o[0], o[1]),
                2);
}

Value* arithmetic(Operation& o) {
  if (o.embedded_rounding() != Rounding::nearest) return nullptr;
  const auto kind = o.has("add")   ? Instruction::FAdd
                    : o.has("sub") ? Instruction::FSub
                    : o.has("mul") ? Instruction::FMul
                                   : Instruction::FDiv;
  return finish(o, o.CreateBinOp(kind, o[0], o[1]), 2);
}

Value* square_root(Operation& o) {
  if (o.embedded_rounding() != Rounding::nearest) return nullptr;
  return finish(o, o.CreateUnaryIntrinsic(Intrinsic::sqrt, o[is_scalar(o) ? 1 : 0]), 2);
}

Value* negate_even_lanes(Operation& o, Value* value) {
  return o.pick(o.CreateFNeg(value), value, count(value), [&](unsigned i) { return i + i % 2 * count(value); });
}

Value* multiply_add(Operation& o) {
  if (o.call.arg_size() == 4 && o.embedded_rounding() != Rounding::nearest) return nullptr;
  return o.fused(o[0], o[1], o.has("addsub") ? negate_even_lanes(o, o[2]) : o[2]);
}

Value* horizontal(Operation& o) {
  Value *const first = o.of_pairs(o[0], o[1], lanes_per_block(o[0]), 0), *const second = o.of_pairs(
                                                                             o[0], o[1], lanes_per_block(o[0]), 1);
  return o.has("add") ? o.CreateFAdd(first, second) : o.CreateFSub(first, second);
}

Value* dot_product(Operation& o) {
  const unsigned lanes = count(o[0]), block = lanes_per_block(o[0]);
  const auto keep = [&](Value* value, unsigned mask) {
    return o.pick(value, zero_like(value), lanes, [&](unsigned i) { return (mask >> i % block & 1) != 0 ? i : lanes; });
  };
  // The instruction rounds each product, and a plain multiplication could later fuse with the sum.
  Value* sum = keep(o.fused(o[0], o[1], real_like(o[0], -0.0)), o.immediate(2) >> 4);
  for (unsigned distance = 1; distance < block; distance *= 2)
    sum = o.CreateFAdd(sum, o.pick(sum, sum, lanes, [&](unsigned i) { return i ^ distance; }));
  return keep(sum, o.immediate(2));
}

/// Computes the reciprocal or its square root in full, which is within the error that the instruction may have.
Value* estimate(Operation& o) {
  o.is_masked = o.has("14");
  const unsigned source = o.is_masked && is_scalar(o) ? 1 : 0;
  const auto flushed = [&](Value* value) { return o.is_masked ? value : o.flush_denormals(value); };
  Value* value = flushed(o[source]);
  if (o.has("sqrt")) value = o.CreateUnaryIntrinsic(Intrinsic::sqrt, value);
  value = o.CreateFDiv(real_like(value, 1), value);
  return finish(o, o.has("sqrt") ? value : flushed(value), source + 1);
}

Value* round_to_integer(Operation& o) {
  return finish(o, o.round(o[is_scalar(o) ? 1 : 0], x86_rounding(o.immediate(o.call.arg_size() - 1))), 0);
}

/// Rounds to a number of binary places.
Value* round_scaled(Operation& o) {
  const unsigned control = o.immediate(is_scalar(o) ? 4 : 1);
  Value* const value = o[is_scalar(o) ? 1 : 0];
  const double scale = 1 << (control >> 4 & 15);
  if (scale == 1) return finish(o, o.round(value, x86_rounding(control)), 2);
  Value* rounded = o.round(o.CreateFMul(value, real_like(value, scale)), x86_rounding(control));
  rounded = o.CreateFMul(rounded, real_like(value, 1 / scale));
  // Large numbers are whole already, and scaling may overflow.
  return finish(o, o.CreateSelect(o.CreateFCmpOGE(o.absolute(value), real_like(value, 0x1p52)), value, rounded), 2);
}

Value* compared(Operation& o) {
  using enum CmpInst::Predicate;
  // The next sixteen differ only in the exceptions that they raise.
  constexpr CmpInst::Predicate predicates[] = {FCMP_OEQ, FCMP_OLT, FCMP_OLE, FCMP_UNO, FCMP_UNE, FCMP_UGE,
                                               FCMP_UGT, FCMP_ORD, FCMP_UEQ, FCMP_ULT, FCMP_ULE, FCMP_FALSE,
                                               FCMP_ONE, FCMP_OGE, FCMP_OGT, FCMP_TRUE};
  return o.CreateFCmp(predicates[o.immediate(2) % 16], o[0], o[1]);
}

Value* compare(Operation& o) {
  Value* holds = compared(o);
  if (!o.is_masked)
    return finish(o, o.CreateBitCast(o.CreateSExt(holds, VectorType::getInteger(cast<VectorType>(o.type))), o.type), 0);
  holds = o.CreateAnd(holds, o.flags(o[3], count(holds)));
  return is_scalar(o) ? o.CreateZExt(o.lane(holds, 0), o.type) : holds;
}

Value* compare_first_lanes(Operation& o) {
  const auto predicate = StringSwitch<CmpInst::Predicate>(o.name.split("comi").second)
                             .StartsWith("eq", CmpInst::FCMP_OEQ)
                             .StartsWith("lt", CmpInst::FCMP_OLT)
                             .StartsWith("le", CmpInst::FCMP_OLE)
                             .StartsWith("gt", CmpInst::FCMP_OGT)
                             .StartsWith("ge", CmpInst::FCMP_OGE)
                             .Default(CmpInst::FCMP_UNE);
  return o.CreateZExt(o.lane(o.has("vcomi") ? compared(o) : o.CreateFCmp(predicate, o[0], o[1]), 0), o.type);
}

constexpr Rule rules[] = {
    {R"((min|max)\.[ps][sd](\.round)?)", extreme},
    {R"((add|sub|mul|div)\.[ps][sd](\.round)?)", arithmetic},
    {R"(sqrt\.[ps][sd])", square_root},
    {R"(vfmadd(sub)?\.(p[sd]|f32|f64))", multiply_add},
    {R"(addsub\.p[sd])", [](Operation& o) { return o.CreateFAdd(o[0], negate_even_lanes(o, o[1])); }},
    {R"(h(add|sub)\.p[sd])", horizontal},
    {R"(dp\.?p[sd])", dot_product},
    {R"((rcp|rsqrt)(14)?\.[ps][sd])", estimate},
    {R"(round\.[ps][sd])", round_to_integer},
    {R"(rndscale\.[ps][sd])", round_scaled},
    {R"(cmp\.[ps][sd])", compare},
    {R"((u?comi[a-z]+|vcomi)\.s[sd])", compare_first_lanes},
};

}  // namespace

Rules x86_float_rules() { return rules; }

}  // namespace weft::compiler::simd
