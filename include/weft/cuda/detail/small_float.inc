// One 16-bit floating-point type of CUDA's, its pair, and their functions. Its header includes this with these macros:
//
//   WEFT_ONE, WEFT_PAIR    the two types
//   WEFT_FORMAT            a class with `round` and `widen` for the type's bits
//   WEFT_PTX_TYPE          its suffix in PTX
//   WEFT_OLDEST_CARD       the first version of card that has all those instructions
//   WEFT_NAME(a, b)        the name of a function, with the type's word between `a` and `b`
//   WEFT_NAME2(a, b, c)    the same, with that word twice
//
// Without an instruction, each operation computes in `float` and rounds, which gives the correctly rounded result for
// formats so narrow.

struct __align__(2) WEFT_JOIN(WEFT_ONE, _raw) {
  unsigned short x;
};
struct __align__(4) WEFT_JOIN(WEFT_PAIR, _raw) {
  unsigned short x, y;
};

struct __align__(2) WEFT_ONE {
  WEFT_ONE() = default;
  constexpr WEFT_ONE(WEFT_JOIN(WEFT_ONE, _raw) raw) : __x(raw.x) {}
  template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  WEFT_ONE(T value) : __x(WEFT_FORMAT::round(weft::detail::cuda::for_rounding(value))) {}

  /// Converts from the other 16-bit type.
  template <class T, class = decltype(T::__x), std::enable_if_t<!std::is_same_v<T, WEFT_ONE>, int> = 0>
  explicit WEFT_ONE(const T& other) : WEFT_ONE((float)other) {}

  operator WEFT_JOIN(WEFT_ONE, _raw)() const { return {__x}; }
  operator float() const { return WEFT_FORMAT::widen(__x); }
  operator float() const volatile { return WEFT_FORMAT::widen(__x); }

  unsigned short __x;
};

struct __align__(4) WEFT_PAIR {
  WEFT_PAIR() = default;
  constexpr WEFT_PAIR(const WEFT_ONE& low, const WEFT_ONE& high) : x(low), y(high) {}
  constexpr WEFT_PAIR(WEFT_JOIN(WEFT_PAIR, _raw) raw)
      : x(WEFT_JOIN(WEFT_ONE, _raw){raw.x}), y(WEFT_JOIN(WEFT_ONE, _raw){raw.y}) {}
  operator WEFT_JOIN(WEFT_PAIR, _raw)() const { return {x.__x, y.__x}; }

  WEFT_ONE x, y;
};

inline WEFT_ONE WEFT_NAME(__ushort_as_, )(unsigned short bits) { return WEFT_JOIN(WEFT_ONE, _raw){bits}; }
inline WEFT_ONE WEFT_NAME(__short_as_, )(short bits) { return WEFT_NAME(__ushort_as_, )(bits); }
inline unsigned short WEFT_NAME(__, _as_ushort)(WEFT_ONE x) { return x.__x; }
inline short WEFT_NAME(__, _as_short)(WEFT_ONE x) { return x.__x; }
inline WEFT_ONE WEFT_NAME(__float2, )(float x) { return x; }
inline WEFT_ONE WEFT_NAME(__float2, _rn)(float x) { return x; }
inline WEFT_ONE WEFT_NAME(__double2, )(double x) { return x; }
inline float WEFT_NAME(__, 2float)(WEFT_ONE x) { return x; }

#define WEFT_DIRECTED(mode)                                                            \
  inline WEFT_ONE WEFT_NAME(__float2, _##mode)(float x) {                              \
    return WEFT_NAME(__ushort_as_, )(WEFT_CUDA_ROUNDED(narrow, mode, WEFT_FORMAT)(x)); \
  }
WEFT_DIRECTED(rz)
WEFT_DIRECTED(ru)
WEFT_DIRECTED(rd)
#undef WEFT_DIRECTED

#define WEFT_WITH_INTEGER(name, T)                                                                            \
  inline WEFT_ONE WEFT_NAME(__##name##2, _rn)(T x) { return x; }                                              \
  inline T WEFT_NAME(__, 2##name##_rn)(WEFT_ONE x) { return WEFT_CUDA_ROUNDED(to_integer, rn, T)((float)x); } \
  inline T WEFT_NAME(__, 2##name##_rz)(WEFT_ONE x) { return WEFT_CUDA_ROUNDED(to_integer, rz, T)((float)x); } \
  inline T WEFT_NAME(__, 2##name##_ru)(WEFT_ONE x) { return WEFT_CUDA_ROUNDED(to_integer, ru, T)((float)x); } \
  inline T WEFT_NAME(__, 2##name##_rd)(WEFT_ONE x) { return WEFT_CUDA_ROUNDED(to_integer, rd, T)((float)x); }
WEFT_WITH_INTEGER(short, short)
WEFT_WITH_INTEGER(ushort, unsigned short)
WEFT_WITH_INTEGER(int, int)
WEFT_WITH_INTEGER(uint, unsigned)
WEFT_WITH_INTEGER(ll, long long)
WEFT_WITH_INTEGER(ull, unsigned long long)
#undef WEFT_WITH_INTEGER

inline WEFT_PAIR WEFT_NAME(make_, 2)(WEFT_ONE x, WEFT_ONE y) { return {x, y}; }
inline WEFT_PAIR WEFT_NAME(__halves2, 2)(WEFT_ONE x, WEFT_ONE y) { return {x, y}; }
inline WEFT_PAIR WEFT_NAME2(__, 2, 2)(WEFT_ONE x) { return {x, x}; }
inline WEFT_PAIR WEFT_NAME(__float2, 2_rn)(float x) { return {x, x}; }
inline WEFT_PAIR WEFT_NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
inline WEFT_PAIR WEFT_NAME(__float22, 2_rn)(float2 both) { return {both.x, both.y}; }
inline float2 WEFT_NAME(__, 22float2)(WEFT_PAIR both) { return {both.x, both.y}; }
inline float __low2float(WEFT_PAIR both) { return both.x; }
inline float __high2float(WEFT_PAIR both) { return both.y; }
inline WEFT_ONE WEFT_NAME(__low2, )(WEFT_PAIR both) { return both.x; }
inline WEFT_ONE WEFT_NAME(__high2, )(WEFT_PAIR both) { return both.y; }
inline WEFT_PAIR WEFT_NAME(__low2, 2)(WEFT_PAIR both) { return {both.x, both.x}; }
inline WEFT_PAIR WEFT_NAME(__high2, 2)(WEFT_PAIR both) { return {both.y, both.y}; }
inline WEFT_PAIR WEFT_NAME(__lows2, 2)(WEFT_PAIR first, WEFT_PAIR second) { return {first.x, second.x}; }
inline WEFT_PAIR WEFT_NAME(__highs2, 2)(WEFT_PAIR first, WEFT_PAIR second) { return {first.y, second.y}; }
inline WEFT_PAIR __lowhigh2highlow(WEFT_PAIR both) { return {both.y, both.x}; }

#define WEFT_UNARY(one, pair, ...)      \
  inline WEFT_ONE one(WEFT_ONE given) { \
    const float x = given;              \
    return __VA_ARGS__;                 \
  }                                     \
  inline WEFT_PAIR pair(WEFT_PAIR both) { return {one(both.x), one(both.y)}; }
WEFT_UNARY(__hneg, __hneg2, -x)
WEFT_UNARY(__habs, __habs2, std::fabs(x))
WEFT_UNARY(hrcp, h2rcp, 1 / x)
WEFT_UNARY(hrsqrt, h2rsqrt, 1 / std::sqrt(x))
WEFT_UNARY(hexp10, h2exp10, std::pow(10.0F, x))
#define WEFT_STANDARD(name) WEFT_UNARY(h##name, h2##name, std::name(x))
WEFT_STANDARD(sqrt)
WEFT_STANDARD(exp)
WEFT_STANDARD(exp2)
WEFT_STANDARD(log)
WEFT_STANDARD(log2)
WEFT_STANDARD(log10)
WEFT_STANDARD(sin)
WEFT_STANDARD(cos)
WEFT_STANDARD(tanh)
WEFT_STANDARD(floor)
WEFT_STANDARD(ceil)
WEFT_STANDARD(trunc)
WEFT_STANDARD(rint)
#undef WEFT_STANDARD
#undef WEFT_UNARY

#define WEFT_BINARY(one, pair, ...)                      \
  inline WEFT_ONE one(WEFT_ONE first, WEFT_ONE second) { \
    const float x = first, y = second;                   \
    return __VA_ARGS__;                                  \
  }                                                      \
  inline WEFT_PAIR pair(WEFT_PAIR first, WEFT_PAIR second) { return {one(first.x, second.x), one(first.y, second.y)}; }
#define WEFT_NATIVE_BINARY(one, pair, opcode, sign)                                                  \
  inline WEFT_ONE one(WEFT_ONE x, WEFT_ONE y) {                                                      \
    WEFT_CUDA_INSTRUCTION(WEFT_OLDEST_CARD, WEFT_ONE, opcode WEFT_PTX_TYPE " %0, %1, %2;", x, y);    \
    return (float)x sign(float) y;                                                                   \
  }                                                                                                  \
  inline WEFT_PAIR pair(WEFT_PAIR x, WEFT_PAIR y) {                                                  \
    WEFT_CUDA_INSTRUCTION(WEFT_OLDEST_CARD, WEFT_PAIR, opcode WEFT_PTX_TYPE "x2 %0, %1, %2;", x, y); \
    return {one(x.x, y.x), one(x.y, y.y)};                                                           \
  }
#define WEFT_OPERATOR(T, function, sign)                                    \
  inline T operator sign(const T& x, const T& y) { return function(x, y); } \
  inline T& operator sign## = (T & x, const T& y) { return x = function(x, y); }
#define WEFT_ARITHMETIC(name, sign)                                                          \
  WEFT_NATIVE_BINARY(__h##name, __h##name##2, #name, sign)                                   \
  WEFT_NATIVE_BINARY(__h##name##_rn, __h##name##2_rn, #name ".rn", sign)                     \
  WEFT_BINARY(__h##name##_sat, __h##name##2_sat, std::fmin(std::fmax(x sign y, 0.0F), 1.0F)) \
  WEFT_OPERATOR(WEFT_ONE, __h##name, sign)                                                   \
  WEFT_OPERATOR(WEFT_PAIR, __h##name##2, sign)
WEFT_ARITHMETIC(add, +)
WEFT_ARITHMETIC(sub, -)
WEFT_ARITHMETIC(mul, *)
WEFT_BINARY(__hdiv, __h2div, x / y)
WEFT_OPERATOR(WEFT_ONE, __hdiv, /)
WEFT_OPERATOR(WEFT_PAIR, __h2div, /)
WEFT_BINARY(__hmin, __hmin2, std::fmin(x, y))
WEFT_BINARY(__hmax, __hmax2, std::fmax(x, y))
#undef WEFT_ARITHMETIC
#undef WEFT_OPERATOR
#undef WEFT_BINARY
#undef WEFT_NATIVE_BINARY

inline WEFT_ONE __hfma(WEFT_ONE x, WEFT_ONE y, WEFT_ONE z) {
  WEFT_CUDA_INSTRUCTION(WEFT_OLDEST_CARD, WEFT_ONE, "fma.rn" WEFT_PTX_TYPE " %0, %1, %2, %3;", x, y, z);
  return weft::detail::cuda::fma_rounded_to_odd(x, y, z);
}
inline WEFT_PAIR __hfma2(WEFT_PAIR x, WEFT_PAIR y, WEFT_PAIR z) {
  WEFT_CUDA_INSTRUCTION(WEFT_OLDEST_CARD, WEFT_PAIR, "fma.rn" WEFT_PTX_TYPE "x2 %0, %1, %2, %3;", x, y, z);
  return {__hfma(x.x, y.x, z.x), __hfma(x.y, y.y, z.y)};
}
inline WEFT_ONE operator+(const WEFT_ONE& x) { return x; }
inline WEFT_ONE operator-(const WEFT_ONE& x) { return __hneg(x); }
inline WEFT_PAIR operator-(const WEFT_PAIR& x) { return __hneg2(x); }
inline WEFT_ONE& operator++(WEFT_ONE& x) { return x += WEFT_ONE(1); }
inline WEFT_ONE& operator--(WEFT_ONE& x) { return x -= WEFT_ONE(1); }

#define WEFT_COMPARISON(name, sign)                                                                                 \
  inline bool __h##name(WEFT_ONE x, WEFT_ONE y) { return !__hisnan(x) && !__hisnan(y) && (float)x sign(float) y; }  \
  inline bool __h##name##u(WEFT_ONE x, WEFT_ONE y) { return __hisnan(x) || __hisnan(y) || (float)x sign(float) y; } \
  inline WEFT_PAIR __h##name##2(WEFT_PAIR x, WEFT_PAIR y) { return {__h##name(x.x, y.x), __h##name(x.y, y.y)}; }    \
  inline bool __hb##name##2(WEFT_PAIR x, WEFT_PAIR y) { return __h##name(x.x, y.x) && __h##name(x.y, y.y); }        \
  inline bool operator sign(const WEFT_ONE& x, const WEFT_ONE& y) { return (float)x sign(float) y; }                \
  inline bool operator sign(const WEFT_PAIR& x, const WEFT_PAIR& y) { return x.x sign y.x && x.y sign y.y; }
inline bool __hisnan(WEFT_ONE x) { return std::isnan((float)x); }
inline int __hisinf(WEFT_ONE x) { return !std::isinf((float)x) ? 0 : (float)x < 0 ? -1 : 1; }
WEFT_COMPARISON(eq, ==)
WEFT_COMPARISON(ne, !=)
WEFT_COMPARISON(lt, <)
WEFT_COMPARISON(le, <=)
WEFT_COMPARISON(gt, >)
WEFT_COMPARISON(ge, >=)
#undef WEFT_COMPARISON

#ifdef __WEFT_CUDA__
template <int = 0> WEFT_ONE atomicAdd(WEFT_ONE* address, WEFT_ONE value) {
  WEFT_CUDA_INSTRUCTION(WEFT_OLDEST_CARD, WEFT_ONE, "atom.add.noftz" WEFT_PTX_TYPE " %0, [%1], %2;", address, value);
  return WEFT_NAME(__ushort_as_, )(weft::detail::cuda::update_atomically<weft::scope::device>(
      &address->__x, [value](unsigned short old) { return (WEFT_NAME(__ushort_as_, )(old) + value).__x; }));
}
template <int = 0> WEFT_PAIR atomicAdd(WEFT_PAIR* address, WEFT_PAIR value) {
  WEFT_CUDA_INSTRUCTION(WEFT_OLDEST_CARD, WEFT_PAIR, "atom.add.noftz" WEFT_PTX_TYPE "x2 %0, [%1], %2;", address, value);
  const auto add = [value](unsigned old) {
    return __builtin_bit_cast(unsigned, __builtin_bit_cast(WEFT_PAIR, old) + value);
  };
  return __builtin_bit_cast(WEFT_PAIR,
                            weft::detail::cuda::update_atomically<weft::scope::device>((unsigned*)address, add));
}
#endif

#undef WEFT_ONE
#undef WEFT_PAIR
#undef WEFT_FORMAT
#undef WEFT_PTX_TYPE
#undef WEFT_OLDEST_CARD
#undef WEFT_NAME
#undef WEFT_NAME2
