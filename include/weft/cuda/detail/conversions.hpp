// Casts of bits, and conversions and arithmetic that name their rounding.
#pragma once
#pragma GCC system_header

#include "ptx_text.hpp"

#include <cmath>
#include <limits>

inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return (int)__double_as_longlong(x); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)(unsigned)high << 32 | (unsigned)low);
}

namespace weft::detail::cuda {

enum class rounding : unsigned char { rn, rz, ru, rd };

template <class T>
constexpr const char* ptx_type = std::is_floating_point_v<T> ? (sizeof(T) == 4 ? ".f32" : ".f64")
                                 : std::is_signed_v<T>       ? (sizeof(T) == 2   ? ".s16"
                                                                : sizeof(T) == 4 ? ".s32"
                                                                                 : ".s64")
                                                             : (sizeof(T) == 2   ? ".u16"
                                                                : sizeof(T) == 4 ? ".u32"
                                                                                 : ".u64");
constexpr const char* ptx_roundings[] = {".rn", ".rz", ".rp", ".rm"};

template <rounding Mode, class To, class From>
constexpr ptx_text conversion_text{"cvt",        ptx_roundings[(int)Mode], std::is_integral_v<To> ? "i" : "",
                                   ptx_type<To>, ptx_type<From>,           " %0, %1;"};

/// A result that is rounded to the nearest needs no instruction of its own.
#define WEFT_CUDA_DIRECTED(opcode, operands, ...)                                          \
  static constexpr ptx_text text{opcode, ptx_roundings[(int)Mode], ptx_type<T>, operands}; \
  if (Mode != rounding::rn) WEFT_CUDA_INSTRUCTION(0, T, text.letters, __VA_ARGS__)

/// Corrects a result that was rounded to the nearest. The exact one is greater if `excess` is positive.
template <rounding Mode, class T, class Excess> T directed(T nearest, Excess excess) {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  if (excess > 0 && (Mode == rounding::ru || (Mode == rounding::rz && nearest < 0)))
    return std::nextafter(nearest, infinity);
  if (excess < 0 && (Mode == rounding::rd || (Mode == rounding::rz && nearest > 0)))
    return std::nextafter(nearest, -infinity);
  return nearest;
}

/// Saturates. NaN gives 0 from a `float` to 32 bits, and otherwise the integer with only its top bit set.
template <rounding Mode, class Integer, class T> Integer to_integer(T x) {
  WEFT_CUDA_INSTRUCTION(0, Integer, conversion_text<Mode, Integer, T>.letters, x);
  using limits = std::numeric_limits<Integer>;
  const T whole = Mode == rounding::rn   ? std::rint(x)
                  : Mode == rounding::rz ? x
                  : Mode == rounding::ru ? std::ceil(x)
                                         : std::floor(x);
  if (x != x) return sizeof(T) == 4 && sizeof(Integer) <= 4 ? 0 : (Integer)(1ULL << (8 * sizeof(Integer) - 1));
  return whole >= (T)limits::max() ? limits::max() : whole <= (T)limits::min() ? limits::min() : (Integer)whole;
}

template <rounding Mode, class T, class Integer> T from_integer(Integer x) {
  if (Mode != rounding::rn) WEFT_CUDA_INSTRUCTION(0, T, conversion_text<Mode, T, Integer>.letters, x);
  const T nearest = (T)x;
  if (nearest >= T(2) * (T)(std::numeric_limits<Integer>::max() / 2 + 1)) return directed<Mode>(nearest, -1);
  return directed<Mode>(nearest, (x > (Integer)nearest) - (x < (Integer)nearest));
}

template <rounding Mode, class T> T add(T x, T y) {
#pragma clang fp contract(off)
  WEFT_CUDA_DIRECTED("add", " %0, %1, %2;", x, y);
  const T sum = x + y;
  if (Mode == rounding::rn || !std::isfinite(x) || !std::isfinite(y)) return sum;
  if (Mode == rounding::rd && sum == 0) return -(-x - y);
  const bool is_x_larger = std::fabs(x) >= std::fabs(y);
  return directed<Mode>(sum, (is_x_larger ? y : x) - (sum - (is_x_larger ? x : y)));
}

template <class T> bool is_ordinary(T x) { return std::isfinite(x) && x != 0; }

// The remainders are computed on significands, where they cannot underflow.
template <rounding Mode, class T> T mul(T x, T y) {
#pragma clang fp contract(off)
  WEFT_CUDA_DIRECTED("mul", " %0, %1, %2;", x, y);
  const T product = x * y;
  if (Mode == rounding::rn || !is_ordinary(x) || !is_ordinary(y)) return product;
  int x_exponent, y_exponent;
  const T a = std::frexp(x, &x_exponent), b = std::frexp(y, &y_exponent);
  return directed<Mode>(product, std::fma(a, b, -std::ldexp(product, -x_exponent - y_exponent)));
}

template <rounding Mode, class T> T div(T x, T y) {
  WEFT_CUDA_DIRECTED("div", " %0, %1, %2;", x, y);
  const T quotient = x / y;
  if (Mode == rounding::rn || !is_ordinary(x) || !is_ordinary(y)) return quotient;
  int x_exponent, y_exponent;
  const T a = std::frexp(x, &x_exponent), b = std::frexp(y, &y_exponent);
  const T remainder = std::fma(-std::ldexp(quotient, y_exponent - x_exponent), b, a);
  return directed<Mode>(quotient, y < 0 ? -remainder : remainder);
}

template <rounding Mode, class T> T sqrt(T x) {
  WEFT_CUDA_DIRECTED("sqrt", " %0, %1;", x);
  const T root = std::sqrt(x);
  if (Mode == rounding::rn || !is_ordinary(root)) return root;
  int exponent;
  const T significand = std::frexp(root, &exponent);
  return directed<Mode>(root, std::fma(-significand, significand, std::ldexp(x, -2 * exponent)));
}

}  // namespace weft::detail::cuda

#define WEFT_CUDA_ROUNDED(function, mode, ...) \
  weft::detail::cuda::function<weft::detail::cuda::rounding::mode, __VA_ARGS__>
#define WEFT_CUDA_CONVERSIONS(mode, T, name, Integer)                                                     \
  inline Integer __##T##2##name##_##mode(T x) { return WEFT_CUDA_ROUNDED(to_integer, mode, Integer)(x); } \
  inline T __##name##2##T##_##mode(Integer x) { return WEFT_CUDA_ROUNDED(from_integer, mode, T)(x); }
#define WEFT_CUDA_ROUNDED_TYPE(mode, T, letter)                                                \
  WEFT_CUDA_CONVERSIONS(mode, T, int, int)                                                     \
  WEFT_CUDA_CONVERSIONS(mode, T, uint, unsigned)                                               \
  WEFT_CUDA_CONVERSIONS(mode, T, ll, long long)                                                \
  WEFT_CUDA_CONVERSIONS(mode, T, ull, unsigned long long)                                      \
  inline T __##letter##add_##mode(T x, T y) { return WEFT_CUDA_ROUNDED(add, mode, T)(x, y); }  \
  inline T __##letter##sub_##mode(T x, T y) { return WEFT_CUDA_ROUNDED(add, mode, T)(x, -y); } \
  inline T __##letter##mul_##mode(T x, T y) { return WEFT_CUDA_ROUNDED(mul, mode, T)(x, y); }  \
  inline T __##letter##div_##mode(T x, T y) { return WEFT_CUDA_ROUNDED(div, mode, T)(x, y); }  \
  inline T __##letter##rcp_##mode(T x) { return WEFT_CUDA_ROUNDED(div, mode, T)(1, x); }       \
  inline T __##letter##sqrt_##mode(T x) { return WEFT_CUDA_ROUNDED(sqrt, mode, T)(x); }
#define WEFT_CUDA_ROUNDING(mode)                                             \
  WEFT_CUDA_ROUNDED_TYPE(mode, float, f)                                     \
  WEFT_CUDA_ROUNDED_TYPE(mode, double, d)                                    \
  inline float __double2float_##mode(double x) {                             \
    return WEFT_CUDA_ROUNDED(directed, mode, float)((float)x, x - (float)x); \
  }
WEFT_CUDA_ROUNDING(rn)
WEFT_CUDA_ROUNDING(rz)
WEFT_CUDA_ROUNDING(ru)
WEFT_CUDA_ROUNDING(rd)
#undef WEFT_CUDA_DIRECTED
#undef WEFT_CUDA_ROUNDING
#undef WEFT_CUDA_ROUNDED_TYPE
#undef WEFT_CUDA_CONVERSIONS

inline float __fmaf_rn(float x, float y, float z) { return std::fma(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return std::fma(x, y, z); }
