// Integer intrinsics, and the overloads of `min` and `max`.
#pragma once
#pragma GCC system_header

#include "../vector_types.h"
#include "ptx_text.hpp"

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
inline int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
inline unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mul24(int x, int y) {
  return (unsigned)((int)((unsigned)x << 8) >> 8) * (unsigned)((int)((unsigned)y << 8) >> 8);
}
inline int __mulhi(int x, int y) { return (long long)x * y >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned __int128)x * y >> 64;
}
inline int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
inline int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
inline unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
inline unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
inline unsigned __sad(int x, int y, unsigned sum) {
  WEFT_CUDA_INSTRUCTION(0, unsigned, "sad.s32 %0, %1, %2, %3;", x, y, sum);
  return (x < y ? (unsigned)y - x : (unsigned)x - y) + sum;
}
inline unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  WEFT_CUDA_INSTRUCTION(0, unsigned, "sad.u32 %0, %1, %2, %3;", x, y, sum);
  return (x < y ? y - x : x - y) + sum;
}

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  WEFT_CUDA_INSTRUCTION(0, unsigned, "prmt.b32 %0, %1, %2, %3;", x, y, selector & 0x7777);
  const unsigned long long bytes = (unsigned long long)y << 32 | x;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 255) << 8 * i;
  return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) >> (shift < 32 ? shift : 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}

inline int __dp4a(char4 x, char4 y, int sum) {
  WEFT_CUDA_INSTRUCTION(700, int, "dp4a.s32.s32 %0, %1, %2, %3;", x, y, sum);
  return (unsigned)sum + (x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w);
}
inline unsigned __dp4a(uchar4 x, uchar4 y, unsigned sum) {
  WEFT_CUDA_INSTRUCTION(700, unsigned, "dp4a.u32.u32 %0, %1, %2, %3;", x, y, sum);
  return sum + (x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w);
}
inline int __dp4a(int x, int y, int sum) {
  return __dp4a(__builtin_bit_cast(char4, x), __builtin_bit_cast(char4, y), sum);
}
inline unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
  return __dp4a(__builtin_bit_cast(uchar4, x), __builtin_bit_cast(uchar4, y), sum);
}

#define WEFT_CUDA_EXTREMES(prefix, Result, X, Y)                                                \
  inline Result prefix##min(X x, Y y) { return (Result)y < (Result)x ? (Result)y : (Result)x; } \
  inline Result prefix##max(X x, Y y) { return (Result)x < (Result)y ? (Result)y : (Result)x; }
#define WEFT_CUDA_MIXED_EXTREMES(T)                        \
  WEFT_CUDA_EXTREMES(, T, T, T)                            \
  WEFT_CUDA_EXTREMES(, unsigned T, unsigned T, unsigned T) \
  WEFT_CUDA_EXTREMES(, unsigned T, T, unsigned T)          \
  WEFT_CUDA_EXTREMES(, unsigned T, unsigned T, T)
WEFT_CUDA_MIXED_EXTREMES(int)
WEFT_CUDA_MIXED_EXTREMES(long)
WEFT_CUDA_MIXED_EXTREMES(long long)
WEFT_CUDA_EXTREMES(u, unsigned, unsigned, unsigned)
WEFT_CUDA_EXTREMES(ll, long long, long long, long long)
WEFT_CUDA_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
#undef WEFT_CUDA_MIXED_EXTREMES
#undef WEFT_CUDA_EXTREMES
