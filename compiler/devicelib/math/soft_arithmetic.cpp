// What legalise/soft_floats.hpp calls in place of instructions, and the exact functions of <cmath> for `long double`.
// Each name starts with that of a format.
#include "compiler/devicelib/math/soft_operations.hpp"
#include "compiler/devicelib/math/soft_words.hpp"

namespace {

constexpr int most = std::numeric_limits<int>::max(), least = std::numeric_limits<int>::min();

template <class F> struct Parts : SoftOperations<F> {
  using Base = SoftOperations<F>;

  static bool is_ordinary(int exponent) { return exponent > zero_exponent && exponent < infinite_exponent; }

  static Uint128 frexp(Uint128 x, int* exponent) {
    const int own = Base::exponent(x);
    *exponent = is_ordinary(own) ? own + 1 : 0;
    return Base::scale(x, -*exponent);
  }

  static int ilogb(Uint128 x, int of_zero, int of_nan) {
    const int own = Base::exponent(x);
    return is_ordinary(own) ? own : own == zero_exponent ? of_zero : own == nan_exponent ? of_nan : most;
  }

  static Uint128 logb(Uint128 x) {
    const int own = Base::exponent(x);
    if (is_ordinary(own)) return Base::from_integer(own < 0 ? -own : own, own < 0 ? 1 : 0);
    return own == nan_exponent ? x : F::expanded(own == zero_exponent ? F::sign | F::infinity : F::infinity);
  }

  static Uint128 modf(Uint128 x, Uint128* whole) {
    const Uint128 truncated = Base::round(x, static_cast<std::uint32_t>(Rounding::towards_zero));
    *whole = truncated;
    return Base::compare(x, truncated) == is_equal ? x & F::expanded(F::sign) : Base::add(x, F::negated(truncated));
  }

  static Uint128 fdim(Uint128 x, Uint128 y) {
    return (Base::compare(x, y) & (is_less | is_equal)) != 0 ? 0 : Base::add(x, F::negated(y));
  }

  static Uint128 remquo(Uint128 x, Uint128 y, int* quotient) {
    *quotient = static_cast<int>(Base::reduce(x, y, Base::nearest_quotient));
    return Base::reduce(x, y, Base::nearest_rest);
  }
};

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
// Without `hot`, a function that only calls a cold one would become cold, and stay a call too.
#define WEFT_CONVERSION(from, From, to, To) \
  [[gnu::hot]] To::Word weft_c_##from##_to_##to(From::Word x) { return SoftOperations<From>::convert<To>(x); }

#define WEFT_ARITHMETIC(name, F)                                                                                    \
  [[gnu::hot]] F::Word weft_c_##name##_add(F::Word x, F::Word y) { return SoftOperations<F>::add(x, y); }           \
  [[gnu::hot]] F::Word weft_c_##name##_multiply(F::Word x, F::Word y) { return SoftOperations<F>::multiply(x, y); } \
  [[gnu::hot]] F::Word weft_c_##name##_divide(F::Word x, F::Word y) { return SoftOperations<F>::divide(x, y); }     \
  [[gnu::hot]] F::Word weft_c_##name##_fma(F::Word x, F::Word y, F::Word z) {                                       \
    return SoftOperations<F>::fma(x, y, z);                                                                         \
  }                                                                                                                 \
  [[gnu::hot]] F::Word weft_c_##name##_sqrt(F::Word x) { return SoftOperations<F>::sqrt(x); }                       \
  std::uint32_t weft_c_##name##_compare(F::Word x, F::Word y) { return SoftOperations<F>::compare(x, y); }          \
  [[gnu::hot]] F::Word weft_c_##name##_to_whole(F::Word x, std::uint32_t how) {                                     \
    return SoftOperations<F>::round(x, how);                                                                        \
  }                                                                                                                 \
  [[gnu::hot]] F::Word weft_c_##name##_to_integer(F::Word x) { return SoftOperations<F>::to_integer(x); }           \
  [[gnu::hot]] F::Word weft_c_##name##_from_integer(F::Word x, std::uint32_t sign) {                                \
    return SoftOperations<F>::from_integer(x, sign);                                                                \
  }                                                                                                                 \
  WEFT_CONVERSION(name, F, binary16, Binary16)                                                                      \
  WEFT_CONVERSION(name, F, bfloat16, Bfloat16)                                                                      \
  WEFT_CONVERSION(name, F, binary32, Binary32)

// FP_ILOGB0 and FP_ILOGBNAN are INT_MIN on x86, and -INT_MAX and INT_MAX elsewhere.
#define WEFT_LONG_DOUBLE(name, F)                                                                                    \
  WEFT_ARITHMETIC(name, F)                                                                                           \
  WEFT_CONVERSION(name, F, binary64, Binary64)                                                                       \
  WEFT_CONVERSION(binary64, Binary64, name, F)                                                                       \
  WEFT_CONVERSION(binary32, Binary32, name, F)                                                                       \
  Uint128 weft_c_##name##_ldexp(Uint128 x, int by) { return Parts<F>::scale(x, by); }                                \
  Uint128 weft_c_##name##_scalbn(Uint128 x, int by) { return Parts<F>::scale(x, by); }                               \
  Uint128 weft_c_##name##_scalbln(Uint128 x, std::int64_t by) {                                                      \
    return Parts<F>::scale(x, static_cast<int>(std::clamp<std::int64_t>(by, least, most)));                          \
  }                                                                                                                  \
  Uint128 weft_c_##name##_frexp(Uint128 x, int* exponent) { return Parts<F>::frexp(x, exponent); }                   \
  Uint128 weft_c_##name##_modf(Uint128 x, Uint128* whole) { return Parts<F>::modf(x, whole); }                       \
  int weft_c_##name##_ilogb(Uint128 x) { return Parts<F>::ilogb(x, -most, most); }                                   \
  int weft_x86_##name##_ilogb(Uint128 x) { return Parts<F>::ilogb(x, least, least); }                                \
  Uint128 weft_c_##name##_logb(Uint128 x) { return Parts<F>::logb(x); }                                              \
  Uint128 weft_c_##name##_fdim(Uint128 x, Uint128 y) { return Parts<F>::fdim(x, y); }                                \
  Uint128 weft_c_##name##_nextafter(Uint128 x, Uint128 y) { return Parts<F>::next_after(x, y); }                     \
  Uint128 weft_c_##name##_fmod(Uint128 x, Uint128 y) { return Parts<F>::reduce(x, y, Parts<F>::truncated_rest); }    \
  Uint128 weft_c_##name##_remainder(Uint128 x, Uint128 y) { return Parts<F>::reduce(x, y, Parts<F>::nearest_rest); } \
  Uint128 weft_c_##name##_remquo(Uint128 x, Uint128 y, int* quotient) { return Parts<F>::remquo(x, y, quotient); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
[[gnu::hot]] std::uint64_t weft_c_binary64_add_by_words(std::uint64_t x, std::uint64_t y) {
  return Binary64ByWords::add(x, y);
}
[[gnu::hot]] std::uint64_t weft_c_binary64_multiply_by_words(std::uint64_t x, std::uint64_t y) {
  return Binary64ByWords::multiply(x, y);
}
WEFT_ARITHMETIC(binary64, Binary64)
WEFT_LONG_DOUBLE(x87, X87)
WEFT_LONG_DOUBLE(binary128, Binary128)
WEFT_CONVERSION(x87, X87, binary128, Binary128)
WEFT_CONVERSION(binary128, Binary128, x87, X87)
}
