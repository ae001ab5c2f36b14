#include "tests/rocm/interpreter/operations.hpp"

#include <limits>

namespace weft_test::amd {
namespace {

using std::max;
using std::min;

template <class T> T saturated(i64 value) {
  return static_cast<T>(std::clamp<i64>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <class T> void add_comparisons(Operations& table) {
  const std::string type = suffix_of<T>();
  table.add("cmp_lt" + type, [](T a, T b) { return a < b; });
  table.add("cmp_eq" + type, [](T a, T b) { return a == b; });
  table.add("cmp_le" + type, [](T a, T b) { return a <= b; });
  table.add("cmp_gt" + type, [](T a, T b) { return a > b; });
  table.add("cmp_ne" + type, [](T a, T b) { return a != b; });
  table.add("cmp_ge" + type, [](T a, T b) { return a >= b; });
}

template <class T> void add_arithmetic(Operations& table) {
  const std::string type = suffix_of<T>();
  table.add("add" + type, [](T a, T b) { return static_cast<T>(i64{a} + b); });
  table.add("sub" + type, [](T a, T b) { return static_cast<T>(i64{a} - b); });
  table.add("subrev" + type, [](T a, T b) { return static_cast<T>(i64{b} - a); });
  table.add("add" + type + " clamp", [](T a, T b) { return saturated<T>(i64{a} + b); });
  table.add("sub" + type + " clamp", [](T a, T b) { return saturated<T>(i64{a} - b); });
  table.add("subrev" + type + " clamp", [](T a, T b) { return saturated<T>(i64{b} - a); });
  table.add("min" + type, [](T a, T b) { return min(a, b); });
  table.add("max" + type, [](T a, T b) { return max(a, b); });
  table.add("min3" + type, [](T a, T b, T c) { return min(min(a, b), c); });
  table.add("max3" + type, [](T a, T b, T c) { return max(max(a, b), c); });
  table.add("med3" + type, [](T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); });
  table.add("minmax" + type, [](T a, T b, T c) { return max(min(a, b), c); });
  table.add("maxmin" + type, [](T a, T b, T c) { return min(max(a, b), c); });
  add_comparisons<T>(table);
}

template <class Bits> void add_shifts(Operations& table) {
  using Signed = std::make_signed_t<Bits>;
  using Count = std::conditional_t<sizeof(Bits) == 2, u16, u32>;
  constexpr u32 width = sizeof(Bits) * 8;
  table.add("lshlrev_b" + std::to_string(width), [](Count by, Bits a) { return static_cast<Bits>(a << by % width); });
  table.add("lshrrev_b" + std::to_string(width), [](Count by, Bits a) { return static_cast<Bits>(a >> by % width); });
  table.add("ashrrev_i" + std::to_string(width),
            [](Count by, Signed a) { return static_cast<Signed>(a >> by % width); });
  table.add("mov_b" + std::to_string(width), [](Bits a) { return a; });
}

template <class Bits> void add_logic(Operations& table) {
  const std::string type = "_b" + std::to_string(sizeof(Bits) * 8);
  table.add("and" + type, [](Bits a, Bits b) -> Bits { return a & b; });
  table.add("or" + type, [](Bits a, Bits b) -> Bits { return a | b; });
  table.add("xor" + type, [](Bits a, Bits b) -> Bits { return a ^ b; });
  table.add("xnor" + type, [](Bits a, Bits b) -> Bits { return ~(a ^ b); });
  table.add("not" + type, [](Bits a) -> Bits { return ~a; });
  table.add("cndmask" + type, [](Bits a, Bits b, bool takes_second) { return takes_second ? b : a; });
}

void add_carries(Operations& table) {
  static constexpr auto sum = [](u32 a, u32 b, bool carry) {
    return Flagged<u32>{a + b + u32{carry}, u64{a} + b + u64{carry} > UINT32_MAX};
  };
  static constexpr auto difference = [](u32 a, u32 b, bool borrow) {
    return Flagged<u32>{a - b - u32{borrow}, u64{b} + u64{borrow} > a};
  };
  table.add("add_co_u32", [](u32 a, u32 b) { return sum(a, b, false); });
  table.add("sub_co_u32", [](u32 a, u32 b) { return difference(a, b, false); });
  table.add("subrev_co_u32", [](u32 a, u32 b) { return difference(b, a, false); });
  table.add("add_co_ci_u32", sum);
  table.add("sub_co_ci_u32", difference);
  table.add("subrev_co_ci_u32", [](u32 a, u32 b, bool borrow) { return difference(b, a, borrow); });
  table.alias("addc_co_u32", "add_co_ci_u32");
  table.alias("subb_co_u32", "sub_co_ci_u32");
  table.alias("subbrev_co_u32", "subrev_co_ci_u32");
  table.add("mad_u64_u32", [](u32 a, u32 b, u64 c) { return Flagged<u64>{u64{a} * b + c, u64{a} * b + c < c}; });
  table.add("mad_i64_i32", [](i32 a, i32 b, i64 c) {
    const __int128 whole = static_cast<__int128>(a) * b + c;
    return Flagged<i64>{static_cast<i64>(whole), whole < 0};
  });
  table.alias("mad_co_u64_u32", "mad_u64_u32");
  table.alias("mad_co_i64_i32", "mad_i64_i32");
}

u64 unsigned_product_24(u32 a, u32 b) { return low_bits(a, 24) * low_bits(b, 24); }
i64 signed_product_24(u32 a, u32 b) { return sign_extended(a, 24) * sign_extended(b, 24); }

void add_products(Operations& table) {
  table.add("mul_lo_u32", [](u32 a, u32 b) { return a * b; });
  table.add("mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; });
  table.add("mul_hi_i32", [](i32 a, i32 b) -> u32 { return i64{a} * b >> 32; });
  table.add("mul_u32_u24", [](u32 a, u32 b) -> u32 { return unsigned_product_24(a, b); });
  table.add("mul_i32_i24", [](u32 a, u32 b) -> u32 { return signed_product_24(a, b); });
  table.add("mul_hi_u32_u24", [](u32 a, u32 b) -> u32 { return unsigned_product_24(a, b) >> 32; });
  table.add("mul_hi_i32_i24", [](u32 a, u32 b) -> u32 { return signed_product_24(a, b) >> 32; });
  table.add("mad_u32_u24", [](u32 a, u32 b, u32 c) -> u32 { return unsigned_product_24(a, b) + c; });
  table.add("mad_i32_i24", [](u32 a, u32 b, u32 c) -> u32 { return signed_product_24(a, b) + c; });
  table.add("mul_lo_u16", [](u16 a, u16 b) -> u16 { return u32{a} * b; });
  table.add("mad_u16", [](u16 a, u16 b, u16 c) -> u16 { return u32{a} * b + c; });
  table.alias("mad_i16", "mad_u16");
  table.add("mad_u32_u16", [](u16 a, u16 b, u32 c) { return u32{a} * b + c; });
  table.add("mad_i32_i16", [](i16 a, i16 b, u32 c) { return static_cast<u32>(a * b) + c; });
}

template <bool IsFirstSigned, bool IsSecondSigned, u32 Width> u32 dot_product(u32 a, u32 b, u32 sum) {
  const auto field = [](u32 word, bool is_signed) {
    return is_signed ? sign_extended(word, Width) : low_bits(word, Width);
  };
  for (u32 at = 0; at < 32; at += Width) sum += field(a >> at, IsFirstSigned) * field(b >> at, IsSecondSigned);
  return sum;
}

void add_dot_products(Operations& table) {
  table.add("dot4_u32_u8", [](u32 a, u32 b, u32 c) { return dot_product<false, false, 8>(a, b, c); });
  table.add("dot4_i32_i8", [](u32 a, u32 b, u32 c) { return dot_product<true, true, 8>(a, b, c); });
  table.add("dot2_u32_u16", [](u32 a, u32 b, u32 c) { return dot_product<false, false, 16>(a, b, c); });
  table.add("dot2_i32_i16", [](u32 a, u32 b, u32 c) { return dot_product<true, true, 16>(a, b, c); });
}

u32 permuted(u32 high, u32 low, u32 selectors) {
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (u32 at = 0; at < 32; at += 8) {
    const u32 selector = selectors >> at & 0xff;
    // From 8 to 11 they give the sign of each half word.
    const u32 byte = selector < 8     ? bytes >> 8 * selector & 0xff
                     : selector < 12  ? (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff
                     : selector == 12 ? 0
                                      : 0xff;
    result |= byte << at;
  }
  return result;
}

void add_bit_fields(Operations& table) {
  table.add("bfe_u32", [](u32 a, u32 at, u32 width) -> u32 { return low_bits(a >> at % 32, width % 32); });
  table.add("bfe_i32", [](i32 a, u32 at, u32 width) -> u32 { return sign_extended(a >> at % 32, width % 32); });
  table.add("bfi_b32", [](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); });
  table.add("bfm_b32", [](u32 width, u32 at) { return ((1U << width % 32) - 1) << at % 32; });
  table.add("bfrev_b32", [](u32 a) { return __builtin_bitreverse32(a); });
  table.add("alignbit_b32", [](u32 a, u32 b, u32 by) -> u32 { return (u64{a} << 32 | b) >> by % 32; });
  table.add("alignbyte_b32", [](u32 a, u32 b, u32 by) -> u32 { return (u64{a} << 32 | b) >> by % 4 * 8; });
  table.add("perm_b32", [](u32 a, u32 b, u32 selectors) { return permuted(a, b, selectors); });
  table.add("bcnt_u32_b32", [](u32 a, u32 b) { return std::popcount(a) + b; });
  table.add("mbcnt_lo_u32_b32", [](u32 a, u32 b, Lane lane) { return std::popcount(low_bits(a, bits_of(lane))) + b; });
  table.add("mbcnt_hi_u32_b32",
            [](u32 a, u32 b, Lane lane) { return std::popcount(low_bits(u64{a} << 32, bits_of(lane))) + b; });
  table.add("clz_i32_u32", [](u32 a) { return a == 0 ? -1 : std::countl_zero(a); });
  table.add("ctz_i32_b32", [](u32 a) { return a == 0 ? -1 : std::countr_zero(a); });
  table.add("cls_i32",
            [](i32 a) { return a == 0 || a == -1 ? -1 : std::countl_zero(static_cast<u32>(a < 0 ? ~a : a)); });
  table.alias("ffbh_u32", "clz_i32_u32");
  table.alias("ffbl_b32", "ctz_i32_b32");
  table.alias("ffbh_i32", "cls_i32");
}

void add_combinations(Operations& table) {
  table.add("add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; });
  table.add("lshl_add_u32", [](u32 a, u32 by, u32 c) { return (a << by % 32) + c; });
  table.add("lshl_add_u64", [](u64 a, u32 by, u64 c) { return (a << by % 8) + c; });
  table.add("add_lshl_u32", [](u32 a, u32 b, u32 by) { return (a + b) << by % 32; });
  table.add("lshl_or_b32", [](u32 a, u32 by, u32 c) { return a << by % 32 | c; });
  table.add("and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; });
  table.add("or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; });
  table.add("xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; });
  table.add("xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
  table.add("sad_u32", [](u32 a, u32 b, u32 c) { return max(a, b) - min(a, b) + c; });
  table.add("cvt_u32_u16", [](u16 a) { return u32{a}; });
  table.add("cvt_i32_i16", [](i16 a) { return i32{a}; });
  table.add("cvt_pk_u16_u32", [](u32 a, u32 b) { return u32{saturated<u16>(b)} << 16 | saturated<u16>(a); });
  table.add("cvt_pk_i16_i32",
            [](i32 a, i32 b) { return u32{bits_of(saturated<i16>(b))} << 16 | bits_of(saturated<i16>(a)); });
}

}  // namespace

void add_integer_operations(Operations& table) {
  add_arithmetic<u16>(table);
  add_arithmetic<i16>(table);
  add_arithmetic<u32>(table);
  add_arithmetic<i32>(table);
  add_comparisons<u64>(table);
  add_comparisons<i64>(table);
  add_shifts<u16>(table);
  add_shifts<u32>(table);
  add_shifts<u64>(table);
  add_logic<u16>(table);
  add_logic<u32>(table);
  add_carries(table);
  add_products(table);
  add_dot_products(table);
  add_bit_fields(table);
  add_combinations(table);
  for (const char* const move :
       {"accvgpr_read_b32", "accvgpr_write_b32", "accvgpr_mov_b32", "movrels_b32", "movreld_b32"})
    table.alias(move, "mov_b32");
}

}  // namespace weft_test::amd
