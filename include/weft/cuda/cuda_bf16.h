// `__nv_bfloat16` and `__nv_bfloat162`.
#pragma once
#pragma GCC system_header

#include "cuda_fp16.h"

#define __CUDA_BF16_TYPES_EXIST__

#define WEFT_OLDEST_CARD 900

namespace weft::detail::cuda {

struct bfloat16_format {
  static unsigned short round(float x) {
    WEFT_CUDA_INSTRUCTION(WEFT_OLDEST_CARD, unsigned short, "cvt.rn.bf16.f32 %0, %1;", x);
    const unsigned bits = __float_as_uint(x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
  static float widen(unsigned short bits) { return __uint_as_float((unsigned)bits << 16); }
};

}  // namespace weft::detail::cuda

#define WEFT_ONE __nv_bfloat16
#define WEFT_PAIR __nv_bfloat162
#define WEFT_FORMAT weft::detail::cuda::bfloat16_format
#define WEFT_PTX_TYPE ".bf16"
#define WEFT_NAME(before, after) before##bfloat16##after
#define WEFT_NAME2(before, between, after) before##bfloat16##between##bfloat16##after
#include "detail/small_float.inc"

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
