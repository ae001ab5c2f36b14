// Integer arithmetic and tests, from SSE2 to AVX-512.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

Value* pack(Operation& o) {
  const unsigned block = lanes_per_block(o[0]), lanes = count(o[0]);
  Value* const both = o.pick(o[0], o[1], 2 * lanes,
                             [&](unsigned i) { return i / block % 2 * lanes + i / (2 * block) * block + i % block; });
  return o.saturate(both, width(both) / 2, true, o.has("packss"));
}

Value* average(Operation& o) {
  Value* const either = o.CreateOr(o[0], o[1]);
  return o.CreateSub(either, o.CreateLShr(o.CreateXor(o[0], o[1]), 1));
}

Value* multiply_high(Operation& o) {
  Value* const product = o.product(o[0], o[1], 32, !o.has("hu"), !o.has("hu"));
  return o.CreateTrunc(
      o.has("hr") ? o.CreateLShr(o.CreateAdd(product, integer_like(product, 0x4000)), 15) : o.CreateLShr(product, 16),
      o.type);
}

Value* multiply_add_bytes(Operation& o) {
  return o.saturate(o.sum_runs(o.product(o[0], o[1], 32, false, true), 2), 16, true, true);
}

/// The dot products of VNNI.
Value* accumulate_products(Operation& o) {
  const bool saturates = o.name.ends_with("s");
  const unsigned bits = saturates ? 64 : 32;
  const StringRef signs = o.name.substr(std::strlen("vpdpb"), 2);
  Value* sum = o.sum_runs(o.product(o[1], o[2], bits, signs[0] == 's', signs[1] == 's'), count(o[1]) / count(o[0]));
  sum = o.CreateAdd(sum, o.with_width(o[0], bits, true));
  return saturates ? o.saturate(sum, 32, true, true) : sum;
}

Value* sum_differences(Operation& o) {
  return o.CreateZExt(o.sum_runs(o.with_width(o.difference(o[0], o[1], false), 16, false), 8), o.type);
}

/// Compares four bytes of the second operand with eight overlapping runs of the first.
Value* sum_sliding_differences(Operation& o) {
  const auto bytes = [&](Value* from, function_ref<unsigned(unsigned control, unsigned run)> start) {
    return o.pick(from, from, 4 * count(o.type), [&](unsigned i) {
      const unsigned block = i / 32;
      return 16 * block + start(o.immediate(2) >> 3 * block, i / 4 % 8) + i % 4;
    });
  };
  Value* const sliding = bytes(o[0], [](unsigned control, unsigned run) { return (control & 4) + run; });
  Value* const fixed = bytes(o[1], [](unsigned control, unsigned /*run*/) { return 4 * (control & 3); });
  return o.sum_runs(o.with_width(o.difference(sliding, fixed, false), 16, false), 4);
}

Value* apply_sign(Operation& o) {
  Value* const negated = o.CreateNeg(o[0]);
  Value* const value = o.CreateSelect(o.signs(o[1]), negated, o[0]);
  return o.CreateSelect(o.CreateIsNull(o[1]), zero_like(value), value);
}

Value* horizontal(Operation& o) {
  Value *const first = o.of_pairs(o[0], o[1], lanes_per_block(o[0]), 0), *const second = o.of_pairs(
                                                                             o[0], o[1], lanes_per_block(o[0]), 1);
  if (o.has(".sw"))
    return o.CreateBinaryIntrinsic(o.has("add") ? Intrinsic::sadd_sat : Intrinsic::ssub_sat, first, second);
  return o.has("add") ? o.CreateAdd(first, second) : o.CreateSub(first, second);
}

/// Returns the least lane, and then its first position.
Value* find_minimum(Operation& o) {
  Value* const positions = o.vector_of(8, [&](unsigned i) { return o.getInt32(i); });
  Value* const least = o.fold(o.CreateOr(o.CreateShl(o.doubled(o[0], false), 16), positions),
                              [&](Value* a, Value* b) { return o.CreateBinaryIntrinsic(Intrinsic::umin, a, b); });
  return o.with_count(
      o.vector_of(2, [&](unsigned i) { return o.with_width(o.CreateLShr(least, i == 0 ? 16 : 0), 16, false); }), 8);
}

Value* shift(Operation& o) {
  Value* amount = o[1];
  // Unless each lane has its own, the amount is the register's low 64 bits.
  if (amount->getType()->isVectorTy() && !o.has("v."))
    amount = o.lane(o.CreateBitCast(amount, FixedVectorType::get(o.getInt64Ty(), 2)), 0);
  return o.shift(o.has("psll")   ? Instruction::Shl
                 : o.has("psrl") ? Instruction::LShr
                                 : Instruction::AShr,
                 o[0], amount);
}

/// Tests all bits, or only the signs of floating-point lanes.
Value* test(Operation& o) {
  const bool has_signs = o[0]->getType()->isFPOrFPVectorTy();
  Value *const a = has_signs ? o.signs(o[0]) : o[0], *const b = has_signs ? o.signs(o[1]) : o[1];
  const auto is_disjoint = [&](Value* mask) {
    return o.CreateIsNull(o.fold(o.CreateAnd(mask, b), [&](Value* x, Value* y) { return o.CreateOr(x, y); }));
  };
  Value *const zero = is_disjoint(a), *const carry = is_disjoint(o.CreateNot(a));
  return o.CreateZExt(o.has("nzc") ? o.CreateNot(o.CreateOr(zero, carry)) : o.has("testz") ? zero : carry, o.type);
}

/// Computes the function of the arguments from `first` on that has this truth table.
Value* boolean_function(Operation& o, unsigned table, unsigned first) {
  if (first == 3) return integer_like(o[0], (table & 1) != 0 ? -1 : 0);
  const unsigned rows = 4 >> first;
  Value *const clear = boolean_function(o, table, first + 1), *const set =
                                                                  boolean_function(o, table >> rows, first + 1);
  return clear == set ? set : o.CreateXor(o.CreateAnd(o[first], o.CreateXor(set, clear)), clear);
}

Value* add_masks(Operation& o) {
  Type* const integer = o.getIntNTy(count(o.type));
  Value* const first = o.pack_bits(o[0], integer);
  return o.flags(o.CreateAdd(first, o.pack_bits(o[1], integer)), count(o.type));
}

constexpr Rule rules[] = {
    {"pack[su]s(wb|dw)", pack},
    {R"(pavg\.[bw])", average},
    {R"(pmulhu?\.w|pmul\.hr\.sw)", multiply_high},
    {R"(pmadd\.wd|pmaddw\.d)", [](Operation& o) { return o.sum_runs(o.product(o[0], o[1], 32, true, true), 2); }},
    {R"(pmadd\.ub\.sw|pmaddubs\.w)", multiply_add_bytes},
    {"vpdp(bus|wss)ds?", accumulate_products},
    {R"(psad\.bw)", sum_differences},
    {"mpsadbw", sum_sliding_differences},
    {R"(psign\.[bwd])", apply_sign},
    {R"(ph(add|sub)\.(w|d|sw))", horizontal},
    {"phminposuw", find_minimum},
    {R"(ps(ll|rl|ra)[iv]?\.[wdq])", shift},
    {R"([pvk]test(z|c|nzc)(\..*)?)", test},
    {R"(movmsk\.p[sd]|pmovmskb)", [](Operation& o) { return o.pack_bits(o.signs(o[0]), o.type); }},
    {R"(pternlog\.[dq])", [](Operation& o) { return boolean_function(o, o.immediate(3), 0); }},
    {R"(kadd\.[bwdq])", add_masks},
};

}  // namespace

Rules x86_integer_rules() { return rules; }

}  // namespace weft::compiler::simd
