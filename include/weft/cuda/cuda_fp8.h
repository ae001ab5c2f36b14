// The 8-bit floating-point types, alone and in twos and fours. They only store and convert.
#pragma once
#pragma GCC system_header

#include "cuda_bf16.h"

#include <weft/cuda_streams.hpp>  // This makes weft++ compile the file as C++20, which the next header needs.
#include <weft/kernel/small_float.hpp>

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace weft::detail::cuda {

template <class T> unsigned char to_fp8(T x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  if (x != x) return 0x7f;
  if (format == __NV_E5M2) return (saturation == __NV_SATFINITE ? fp8_e5m2::saturate(x) : fp8_e5m2(x)).bits();
  return (saturation == __NV_SATFINITE ? fp8_e4m3::saturate(x) : fp8_e4m3(x)).bits();
}
template <class Pair>
unsigned short to_fp8x2(Pair both, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
  return to_fp8(both.x, saturation, format) | to_fp8(both.y, saturation, format) << 8;
}
inline float from_fp8(unsigned char bits, __nv_fp8_interpretation_t format) {
  const float x = format == __NV_E5M2 ? float(fp8_e5m2::from_bits(bits)) : float(fp8_e4m3::from_bits(bits));
  return x != x ? __uint_as_float(0x7fffffff) : x;
}

template <class T>
concept any_number = std::is_arithmetic_v<T> || std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;
inline float2 widened(const auto& both) { return {both.x, both.y}; }

}  // namespace weft::detail::cuda

#define WEFT_CUDA_TO_FP8(name, result, T, ...)                                                       \
  inline __nv_##result##_storage_t __nv_cvt_##name##_to_##result(T x, __nv_saturation_t saturation,  \
                                                                 __nv_fp8_interpretation_t format) { \
    using namespace weft::detail::cuda;                                                              \
    return to_##result(__VA_ARGS__, saturation, format);                                             \
  }
WEFT_CUDA_TO_FP8(double, fp8, double, x)
WEFT_CUDA_TO_FP8(float, fp8, float, x)
WEFT_CUDA_TO_FP8(halfraw, fp8, __half_raw, float(__half(x)))
WEFT_CUDA_TO_FP8(bfloat16raw, fp8, __nv_bfloat16_raw, float(__nv_bfloat16(x)))
WEFT_CUDA_TO_FP8(double2, fp8x2, double2, x)
WEFT_CUDA_TO_FP8(float2, fp8x2, float2, x)
WEFT_CUDA_TO_FP8(halfraw2, fp8x2, __half2_raw, widened(__half2(x)))
WEFT_CUDA_TO_FP8(bfloat16raw2, fp8x2, __nv_bfloat162_raw, widened(__nv_bfloat162(x)))
#undef WEFT_CUDA_TO_FP8

inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
  return __half(weft::detail::cuda::from_fp8(bits, format));
}
inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t bits, __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(bits, format).x, __nv_cvt_fp8_to_halfraw(bits >> 8, format).x};
}

namespace weft::detail::cuda {

// Constructors saturate, and so do conversions to integers.

template <__nv_fp8_interpretation_t Format> struct fp8 {
  fp8() = default;
  template <any_number T>
  explicit fp8(T x) : __x(to_fp8(std::conditional_t<sizeof(T) <= 2, float, T>(x), __NV_SATFINITE, Format)) {}
  template <any_number T> explicit operator T() const {
    const float x = from_fp8(__x, Format);
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      using limits = std::numeric_limits<T>;
      return x != x ? 0 : x <= (limits::min)() ? (limits::min)() : x >= (limits::max)() ? (limits::max)() : T(x);
    }
    return T(x);
  }

  __nv_fp8_storage_t __x;
};

template <__nv_fp8_interpretation_t Format> struct fp8x2 {
  fp8x2() = default;
  explicit fp8x2(float2 both) : __x(to_fp8x2(both, __NV_SATFINITE, Format)) {}
  explicit fp8x2(double2 both) : __x(to_fp8x2(both, __NV_SATFINITE, Format)) {}
  explicit fp8x2(__half2 both) : fp8x2(widened(both)) {}
  explicit fp8x2(__nv_bfloat162 both) : fp8x2(widened(both)) {}
  explicit operator float2() const { return {from_fp8(__x, Format), from_fp8(__x >> 8, Format)}; }
  explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, Format); }

  __nv_fp8x2_storage_t __x;
};

template <__nv_fp8_interpretation_t Format> struct fp8x4 {
  fp8x4() = default;
  template <class Pair>
  explicit fp8x4(Pair low, Pair high) : __x(fp8x2<Format>(low).__x | unsigned(fp8x2<Format>(high).__x) << 16) {}
  explicit fp8x4(float4 all) : fp8x4(float2{all.x, all.y}, float2{all.z, all.w}) {}
  explicit fp8x4(double4 all) : fp8x4(double2{all.x, all.y}, double2{all.z, all.w}) {}
  explicit operator float4() const {
    return {from_fp8(__x, Format), from_fp8(__x >> 8, Format), from_fp8(__x >> 16, Format),
            from_fp8(__x >> 24, Format)};
  }

  __nv_fp8x4_storage_t __x;
};

}  // namespace weft::detail::cuda

using __nv_fp8_e4m3 = weft::detail::cuda::fp8<__NV_E4M3>;
using __nv_fp8_e5m2 = weft::detail::cuda::fp8<__NV_E5M2>;
using __nv_fp8x2_e4m3 = weft::detail::cuda::fp8x2<__NV_E4M3>;
using __nv_fp8x2_e5m2 = weft::detail::cuda::fp8x2<__NV_E5M2>;
using __nv_fp8x4_e4m3 = weft::detail::cuda::fp8x4<__NV_E4M3>;
using __nv_fp8x4_e5m2 = weft::detail::cuda::fp8x4<__NV_E5M2>;
