// The intrinsics that work on two 16-bit or four 8-bit integers in a word, and those for dynamic programming.
#pragma once
#pragma GCC system_header

#include "integers.hpp"

#include <limits>
#include <type_traits>

namespace weft::detail::cuda {

/// Applies `function` to each `Part` of the words, widened so that it cannot overflow.
template <class Part, class Function> unsigned on_parts(Function function, unsigned x, unsigned y, unsigned z = 0) {
  using wide = std::conditional_t<sizeof(Part) == 4, long long, int>;
  unsigned result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part))
    result |= (unsigned)(std::make_unsigned_t<Part>)function(wide((Part)(x >> shift)), wide((Part)(y >> shift)),
                                                             wide((Part)(z >> shift)))
              << shift;
  return result;
}

template <class Part> int saturated(int x) {
  return ::min(::max(x, (int)std::numeric_limits<Part>::min()), (int)std::numeric_limits<Part>::max());
}

}  // namespace weft::detail::cuda

#define WEFT_CUDA_ON_PARTS(T, result, ...) \
  weft::detail::cuda::on_parts<T>(         \
      [](auto a, auto b, auto c) {         \
        using Part = T;                    \
        return result;                     \
      },                                   \
      __VA_ARGS__)
#define WEFT_CUDA_PACKED(name, sign, result)                                                                    \
  inline unsigned __v##name##2(unsigned x, unsigned y) { return WEFT_CUDA_ON_PARTS(sign short, result, x, y); } \
  inline unsigned __v##name##4(unsigned x, unsigned y) { return WEFT_CUDA_ON_PARTS(sign char, result, x, y); }
#define WEFT_CUDA_BOTH_SIGNS(name, result) \
  WEFT_CUDA_PACKED(name##s, signed, result) WEFT_CUDA_PACKED(name##u, unsigned, result)
#define WEFT_CUDA_COMPARISON(name, test) WEFT_CUDA_BOTH_SIGNS(cmp##name, -(test)) WEFT_CUDA_BOTH_SIGNS(set##name, test)

WEFT_CUDA_PACKED(add, unsigned, a + b)
WEFT_CUDA_PACKED(sub, unsigned, a - b)
WEFT_CUDA_PACKED(addss, signed, weft::detail::cuda::saturated<Part>(a + b))
WEFT_CUDA_PACKED(addus, unsigned, weft::detail::cuda::saturated<Part>(a + b))
WEFT_CUDA_PACKED(subss, signed, weft::detail::cuda::saturated<Part>(a - b))
WEFT_CUDA_PACKED(subus, unsigned, weft::detail::cuda::saturated<Part>(a - b))
WEFT_CUDA_PACKED(haddu, unsigned, (a + b) >> 1)
WEFT_CUDA_PACKED(cmpeq, unsigned, -(a == b))
WEFT_CUDA_PACKED(cmpne, unsigned, -(a != b))
WEFT_CUDA_PACKED(seteq, unsigned, a == b)
WEFT_CUDA_PACKED(setne, unsigned, a != b)
WEFT_CUDA_BOTH_SIGNS(avg, (a + b + (a + b >= 0)) >> 1)
WEFT_CUDA_BOTH_SIGNS(absdiff, a < b ? b - a : a - b)
WEFT_CUDA_BOTH_SIGNS(min, ::min(a, b))
WEFT_CUDA_BOTH_SIGNS(max, ::max(a, b))
WEFT_CUDA_COMPARISON(lt, a < b)
WEFT_CUDA_COMPARISON(le, a <= b)
WEFT_CUDA_COMPARISON(gt, a > b)
WEFT_CUDA_COMPARISON(ge, a >= b)

#define WEFT_CUDA_PACKED_UNARY(count)                                            \
  inline unsigned __vneg##count(unsigned x) { return __vsub##count(0, x); }      \
  inline unsigned __vnegss##count(unsigned x) { return __vsubss##count(0, x); }  \
  inline unsigned __vabs##count(unsigned x) { return __vabsdiffs##count(x, 0); } \
  inline unsigned __vabsss##count(unsigned x) { return __vmaxs##count(x, __vnegss##count(x)); }
WEFT_CUDA_PACKED_UNARY(2)
WEFT_CUDA_PACKED_UNARY(4)

inline unsigned __vsads2(unsigned x, unsigned y) { return (__vabsdiffs2(x, y) & 0xffff) + (__vabsdiffs2(x, y) >> 16); }
inline unsigned __vsadu2(unsigned x, unsigned y) { return (__vabsdiffu2(x, y) & 0xffff) + (__vabsdiffu2(x, y) >> 16); }
inline unsigned __vsads4(unsigned x, unsigned y) { return __dp4a(__vabsdiffs4(x, y), 0x01010101U, 0U); }
inline unsigned __vsadu4(unsigned x, unsigned y) { return __dp4a(__vabsdiffu4(x, y), 0x01010101U, 0U); }

#define WEFT_CUDA_DYNAMIC(extreme, suffix, Word, T)                                  \
  inline Word __vi##extreme##3_##suffix(Word x, Word y, Word z) {                    \
    return WEFT_CUDA_ON_PARTS(T, ::extreme(::extreme(a, b), c), x, y, z);            \
  }                                                                                  \
  inline Word __viadd##extreme##_##suffix(Word x, Word y, Word z) {                  \
    return WEFT_CUDA_ON_PARTS(T, ::extreme(decltype(c)((Part)(a + b)), c), x, y, z); \
  }
#define WEFT_CUDA_RECTIFIED(extreme, suffix, Word, T)                                                               \
  WEFT_CUDA_DYNAMIC(extreme, suffix, Word, T)                                                                       \
  inline Word __vi##extreme##3_##suffix##_relu(Word x, Word y, Word z) {                                            \
    return WEFT_CUDA_ON_PARTS(T, ::max(a, b), __vi##extreme##3_##suffix(x, y, z), 0);                               \
  }                                                                                                                 \
  inline Word __vi##extreme##_##suffix##_relu(Word x, Word y) { return __vi##extreme##3_##suffix##_relu(x, y, y); } \
  inline Word __viadd##extreme##_##suffix##_relu(Word x, Word y, Word z) {                                          \
    return WEFT_CUDA_ON_PARTS(T, ::max(a, b), __viadd##extreme##_##suffix(x, y, z), 0);                             \
  }
#define WEFT_CUDA_WITH_CHOICE(extreme, is_first, sign, T, Half)                                           \
  inline T __vib##extreme##_##sign##32(T x, T y, bool* first) { return (*first = x is_first y) ? x : y; } \
  inline unsigned __vib##extreme##_##sign##16x2(unsigned x, unsigned y, bool* high, bool* low) {          \
    *high = (Half)(x >> 16) is_first(Half)(y >> 16);                                                      \
    *low = (Half)x is_first(Half) y;                                                                      \
    return __v##extreme##sign##2(x, y);                                                                   \
  }
#define WEFT_CUDA_EXTREME(extreme, is_first)                  \
  WEFT_CUDA_RECTIFIED(extreme, s32, int, int)                 \
  WEFT_CUDA_RECTIFIED(extreme, s16x2, unsigned, short)        \
  WEFT_CUDA_DYNAMIC(extreme, u32, unsigned, unsigned)         \
  WEFT_CUDA_DYNAMIC(extreme, u16x2, unsigned, unsigned short) \
  WEFT_CUDA_WITH_CHOICE(extreme, is_first, s, int, short)     \
  WEFT_CUDA_WITH_CHOICE(extreme, is_first, u, unsigned, unsigned short)
WEFT_CUDA_EXTREME(min, <=)
WEFT_CUDA_EXTREME(max, >=)
