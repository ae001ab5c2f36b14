// `__half` and `__half2`.
#pragma once
#pragma GCC system_header

#include "detail/small_floats.hpp"

#define __CUDA_FP16_TYPES_EXIST__

namespace weft::detail::cuda {

struct half_format {
  static unsigned short round(float x) { return __builtin_bit_cast(unsigned short, (_Float16)x); }
  static float widen(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
};

}  // namespace weft::detail::cuda

#define WEFT_ONE __half
#define WEFT_PAIR __half2
#define WEFT_FORMAT weft::detail::cuda::half_format
#define WEFT_PTX_TYPE ".f16"
#define WEFT_OLDEST_CARD 700
#define WEFT_NAME(before, after) before##half##after
#define WEFT_NAME2(before, between, after) before##half##between##half##after
#include "detail/small_float.inc"

using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
