// With denormals kept, rounding to nearest and the IEEE mode on, which is all that a descriptor may ask for here.
#include "tests/rocm/interpreter/operations.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace weft_test::amd {
namespace {

#ifdef __x86_64__
using Quadruple = __float128;
#else
using Quadruple = long double;
#endif

/// What the host computes with. A double holds any sum or product of halves, and nearly any multiply-add.
template <class T> using Host = std::conditional_t<sizeof(T) == 2, double, T>;

template <class T> struct Fields {
  static constexpr u32 width = sizeof(T) * 8, fraction_bits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
  static constexpr int top_exponent = (1 << (width - 1 - fraction_bits)) - 1, bias = top_exponent / 2;
  static constexpr BitsOf<T> quiet_bit = BitsOf<T>{1} << (fraction_bits - 1);

  static bool is_negative(T x) { return bits_of(x) >> (width - 1) != 0; }
  static int exponent(T x) { return static_cast<int>(bits_of(x) >> fraction_bits) & top_exponent; }
  static bool has_fraction(T x) { return low_bits(bits_of(x), fraction_bits) != 0; }
};

template <class T> bool is_nan(T x) { return __builtin_isnan(x); }
template <class T> bool is_signalling(T x) { return is_nan(x) && (bits_of(x) & Fields<T>::quiet_bit) == 0; }
template <class T> T quieted(T x) { return from_bits<T>(bits_of(x) | Fields<T>::quiet_bit); }
template <class T> T fused(T a, T b, T c) { return static_cast<T>(std::fma(Host<T>{a}, Host<T>{b}, Host<T>{c})); }

/// Some instructions on floats do so whatever the mode.
template <class T> T flushed(T x) { return sizeof(T) == 4 && Fields<T>::exponent(x) == 0 ? x * 0 : x; }

template <class T> bool is_in_class(T x, u32 classes) {
  using F = Fields<T>;
  if (is_nan(x)) return (classes >> (is_signalling(x) ? 0 : 1) & 1) != 0;
  const u32 size = F::exponent(x) == F::top_exponent ? 3 : F::exponent(x) != 0 ? 2 : F::has_fraction(x) ? 1 : 0;
  return (classes >> (F::is_negative(x) ? 5 - size : 6 + size) & 1) != 0;
}

/// Which kinds of NaN a minimum or a maximum passes on, when the other operand is a number.
enum class Passes : u8 { none, signalling, all };

template <bool IsMaximum, Passes Kinds, class T> T extreme(T a, T b) {
  for (const T each : {a, b})
    if (Kinds == Passes::all ? is_nan(each) : Kinds == Passes::signalling && is_signalling(each)) return quieted(each);
  if (is_nan(a) || is_nan(b)) return !is_nan(b) ? b : is_nan(a) ? quieted(a) : a;
  const bool is_less = a < b || (a == b && Fields<T>::is_negative(a));
  return is_less == IsMaximum ? b : a;
}

template <class T, Passes Kinds>
void add_extremes(Operations& table, const std::string& min, const std::string& max, const std::string& kind) {
  static constexpr auto least = [](T a, T b) { return extreme<false, Kinds>(a, b); };
  static constexpr auto most = [](T a, T b) { return extreme<true, Kinds>(a, b); };
  const std::string type = kind + suffix_of<T>();
  table.add(min + type, least);
  table.add(max + type, most);
  table.add(min + "3" + type, [](T a, T b, T c) { return least(least(a, b), c); });
  table.add(max + "3" + type, [](T a, T b, T c) { return most(most(a, b), c); });
  table.add(min + max + type, [](T a, T b, T c) { return most(least(a, b), c); });
  table.add(max + min + type, [](T a, T b, T c) { return least(most(a, b), c); });
  if constexpr (Kinds != Passes::all)
    table.add("med3" + type, [](T a, T b, T c) {
      return is_nan(a) || is_nan(b) || is_nan(c) ? least(least(a, b), c) : most(least(a, b), least(most(a, b), c));
    });
}

template <class T> void add_comparisons(Operations& table) {
  const std::string type = suffix_of<T>();
  const auto add_with_negation = [&]<class Test>(const std::string& name, const std::string& negation, Test test) {
    table.add("cmp_" + name + type, test);
    table.add("cmp_" + negation + type, [](T a, T b) { return !Test{}(a, b); });
  };
  add_with_negation("lt", "nlt", [](T a, T b) { return a < b; });
  add_with_negation("eq", "neq", [](T a, T b) { return a == b; });
  add_with_negation("le", "nle", [](T a, T b) { return a <= b; });
  add_with_negation("gt", "ngt", [](T a, T b) { return a > b; });
  add_with_negation("lg", "nlg", [](T a, T b) { return a < b || a > b; });
  add_with_negation("ge", "nge", [](T a, T b) { return a >= b; });
  add_with_negation("o", "u", [](T a, T b) { return !is_nan(a) && !is_nan(b); });
  table.add("cmp_class" + type, [](T a, u32 classes) { return is_in_class(a, classes); });
}

/// The guides give a float's 1 ULP, and a double's 2^29. A double's low bits are dropped, to show who relies on them.
/// The last stays: AMD's own division rounds correctly by a denominator of all ones only if its reciprocal has it.
template <class T, class Function>
void add_estimate(Operations& table, const std::string& name, Function /*stateless*/) {
  table.add(name + suffix_of<T>(), [](T a) {
    const auto result = static_cast<T>(Function{}(static_cast<double>(flushed(a))));
    constexpr u64 dropped = sizeof(T) == 8 ? 0x3ff'fffe : 0;
    return Fields<T>::exponent(result) == 0 ? flushed(result) : from_bits<T>(bits_of(result) & ~dropped);
  });
}

template <class T> void add_estimates(Operations& table) {
  add_estimate<T>(table, "rcp", [](double x) { return 1 / x; });
  add_estimate<T>(table, "rsq", [](double x) { return 1 / std::sqrt(x); });
  add_estimate<T>(table, "sqrt", [](double x) { return std::sqrt(x); });
  if constexpr (sizeof(T) < 8) {
    add_estimate<T>(table, "exp", [](double x) { return std::exp2(x); });
    add_estimate<T>(table, "log", [](double x) { return std::log2(x); });
    add_estimate<T>(table, "sin",
                    [](double turns) { return std::sin(std::remainder(turns, 1) * 2 * std::numbers::pi); });
    add_estimate<T>(table, "cos",
                    [](double turns) { return std::cos(std::remainder(turns, 1) * 2 * std::numbers::pi); });
  }
}

// The guides' pseudocode for these three cannot divide as it stands. It names the wrong operand where the fix-up tests
// for overflow, scales a huge denominator up, and has one direction and size of scale for the last multiply-add.
template <class T> constexpr int division_scale = sizeof(T) == 4 ? 64 : 128;

template <class T> Flagged<T> scaled_for_division(T operand, T denominator, T numerator) {
  using F = Fields<T>;
  const auto scaled = [&](bool is_wanted, int direction) {
    return is_wanted ? std::ldexp(operand, direction * division_scale<T>) : operand;
  };
  const auto is_tiny = [](long double x) { return std::fabs(x) < std::numeric_limits<T>::min(); };
  if (numerator == 0 || denominator == 0) return {std::numeric_limits<T>::quiet_NaN(), false};
  if (F::exponent(numerator) - F::exponent(denominator) >= (sizeof(T) == 4 ? 96 : 768))
    return {scaled(operand == denominator, 1), true};
  if (F::exponent(denominator) == 0) return {scaled(true, 1), false};
  const bool has_tiny_quotient = is_tiny(static_cast<long double>(numerator) / denominator);
  if (is_tiny(1.L / denominator)) return {scaled(!has_tiny_quotient || operand == denominator, -1), has_tiny_quotient};
  if (has_tiny_quotient) return {scaled(operand == numerator, 1), true};
  return {scaled(F::exponent(numerator) <= (sizeof(T) == 4 ? 23 : 53), 1), false};
}

template <class T> T scaled_back(T a, T b, T quotient, bool is_scaled) {
  if (!is_scaled) return fused(a, b, quotient);
  const int exponent = Fields<T>::exponent(quotient) > Fields<T>::bias ? division_scale<T> : -division_scale<T>;
  return static_cast<T>((Quadruple{a} * b + quotient) * std::ldexp(1.0, exponent));
}

template <class T> T fixed_quotient(T quotient, T denominator, T numerator) {
  using F = Fields<T>;
  const auto is_special = [](T x) { return x == 0 || F::exponent(x) == F::top_exponent; };
  if (is_special(numerator) || is_special(denominator)) return numerator / denominator;
  const bool underflows =
      F::exponent(numerator) - F::exponent(denominator) < -(F::bias + static_cast<int>(F::fraction_bits));
  const Host<T> size = underflows                                 ? 0
                       : F::exponent(quotient) == F::top_exponent ? HUGE_VAL
                                                                  : std::fabs(Host<T>{quotient});
  return static_cast<T>(F::is_negative(numerator) != F::is_negative(denominator) ? -size : size);
}

template <class T> void add_arithmetic(Operations& table) {
  using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
  const std::string type = suffix_of<T>();
  table.add("add" + type, [](T a, T b) -> T { return a + b; });
  table.add("sub" + type, [](T a, T b) -> T { return a - b; });
  table.add("subrev" + type, [](T a, T b) -> T { return b - a; });
  table.add("mul" + type, [](T a, T b) -> T { return a * b; });
  table.add("fma" + type, [](T a, T b, T c) { return fused(a, b, c); });
  table.add("mad" + type, [](T a, T b, T c) { return flushed<T>(flushed<T>(flushed(a) * flushed(b)) + flushed(c)); });
  for (const char* const place_of_constant : {"ak", "mk"})
    for (const char* const name : {"fma", "mad"})
      table.alias(weft::runtime::concat(name, place_of_constant, type), name + type);
  table.add("floor" + type, [](T a) { return static_cast<T>(std::floor(Host<T>{a})); });
  table.add("ceil" + type, [](T a) { return static_cast<T>(std::ceil(Host<T>{a})); });
  table.add("trunc" + type, [](T a) { return static_cast<T>(std::trunc(Host<T>{a})); });
  table.add("rndne" + type, [](T a) { return static_cast<T>(std::rint(Host<T>{a})); });
  table.add("fract" + type, [](T a) {
    const auto rest = static_cast<T>(a - std::floor(Host<T>{a}));
    return rest == 1 ? from_bits<T>(bits_of(rest) - 1) : rest;
  });
  table.add("ldexp" + type, [](T a, Exponent by) { return static_cast<T>(std::ldexp(Host<T>{a}, by)); });
  table.add("frexp_mant" + type, [](T a) {
    int exponent = 0;
    return static_cast<T>(std::frexp(Host<T>{a}, &exponent));
  });
  table.add("frexp_exp" + suffix_of<Exponent>() + type, [](T a) {
    return static_cast<Exponent>(a == 0 || !std::isfinite(Host<T>{a}) ? 0 : std::ilogb(Host<T>{a}) + 1);
  });
  table.add("div_fixup" + type,
            [](T quotient, T denominator, T numerator) { return fixed_quotient(quotient, denominator, numerator); });
  if constexpr (sizeof(T) > 2) {
    table.add("div_scale" + type, [](T operand, T denominator, T numerator) {
      return scaled_for_division(operand, denominator, numerator);
    });
    table.add("div_fmas" + type, [](T a, T b, T c, bool is_scaled) { return scaled_back(a, b, c, is_scaled); });
  }
  add_extremes<T, Passes::signalling>(table, "min", "max", "");
  add_extremes<T, Passes::none>(table, "min", "max", "_num");
  add_extremes<T, Passes::all>(table, "minimum", "maximum", "");
  add_comparisons<T>(table);
  add_estimates<T>(table);
}

template <class Integer> Integer truncated(double x) {
  using limits = std::numeric_limits<Integer>;
  return is_nan(x) ? 0 : static_cast<Integer>(std::clamp<double>(x, limits::min(), limits::max()));
}

template <class First, class Second> void add_conversions(Operations& table) {
  table.add("cvt" + suffix_of<Second>() + suffix_of<First>(), [](First a) { return static_cast<Second>(a); });
  table.add("cvt" + suffix_of<First>() + suffix_of<Second>(), [](Second a) {
    if constexpr (std::is_integral_v<First>) {
      return truncated<First>(a);
    } else {
      return static_cast<First>(a);
    }
  });
}

template <u32 Byte> void add_byte_conversion(Operations& table) {
  table.add("cvt_f32_ubyte" + std::to_string(Byte), [](u32 a) { return static_cast<float>(a >> 8 * Byte & 0xff); });
}

u32 rounded_towards_zero(float x) {
  const auto nearest = static_cast<f16>(x);
  return bits_of(nearest) - (std::fabs(static_cast<float>(nearest)) > std::fabs(x) ? 1 : 0);
}

void add_packings(Operations& table) {
  table.add("pack_b32_f16", [](f16 a, f16 b) { return u32{bits_of(b)} << 16 | bits_of(a); });
  table.add("cvt_pk_rtz_f16_f32",
            [](float a, float b) { return rounded_towards_zero(b) << 16 | rounded_towards_zero(a); });
  table.alias("cvt_pkrtz_f16_f32", "cvt_pk_rtz_f16_f32");
  table.add("cvt_hi_f32_f16", [](u32 a) { return static_cast<float>(from_bits<f16>(a >> 16)); });
  table.alias("fma_mix_f32", "fma_f32");
  table.add("fma_mixlo_f16", [](float a, float b, float c) { return static_cast<f16>(fused(a, b, c)); });
  table.alias("fma_mixhi_f16", "fma_mixlo_f16");
}

}  // namespace

void add_real_operations(Operations& table) {
  add_arithmetic<f16>(table);
  add_arithmetic<float>(table);
  add_arithmetic<double>(table);
  table.alias("rcp_iflag_f32", "rcp_f32");
  add_conversions<i16, f16>(table);
  add_conversions<u16, f16>(table);
  add_conversions<i32, float>(table);
  add_conversions<u32, float>(table);
  add_conversions<i32, double>(table);
  add_conversions<u32, double>(table);
  add_conversions<f16, float>(table);
  add_conversions<float, double>(table);
  table.add("cvt_floor_i32_f32", [](float a) { return truncated<i32>(std::floor(a)); });
  table.add("cvt_nearest_i32_f32", [](float a) { return truncated<i32>(std::floor(a + 0.5F)); });
  table.alias("cvt_flr_i32_f32", "cvt_floor_i32_f32");
  table.alias("cvt_rpi_i32_f32", "cvt_nearest_i32_f32");
  add_byte_conversion<0>(table);
  add_byte_conversion<1>(table);
  add_byte_conversion<2>(table);
  add_byte_conversion<3>(table);
  add_packings(table);
}

}  // namespace weft_test::amd
