// The intrinsics of NEON that Clang does not turn into plain vector arithmetic.
#pragma once

#include "cases.hpp"

#include <arm_acle.h>
#include <arm_neon.h>

// clang-format off
#define EXACT(name, ...) CASE(exact, name(__VA_ARGS__))
#define SIGNED(name, ...) EXACT(name##_s8, __VA_ARGS__) EXACT(name##_s32, __VA_ARGS__)
#define UNSIGNED(name, ...) EXACT(name##_u8, __VA_ARGS__) EXACT(name##_u16, __VA_ARGS__)
#define INTEGERS(name, ...) SIGNED(name, __VA_ARGS__) UNSIGNED(name, __VA_ARGS__)
#define AND_LONG(name, ...) INTEGERS(name, __VA_ARGS__) EXACT(name##_s64, __VA_ARGS__) EXACT(name##_u64, __VA_ARGS__)
#define WIDE_SIGNED(name, ...) EXACT(name##_s16, __VA_ARGS__) EXACT(name##_s64, __VA_ARGS__)
#define WIDE(name, ...) WIDE_SIGNED(name, __VA_ARGS__) EXACT(name##_u32, __VA_ARGS__) EXACT(name##_u64, __VA_ARGS__)
#define DOUBLING(name, ...) EXACT(name##_s16, __VA_ARGS__) EXACT(name##_s32, __VA_ARGS__)
#define REALS(name, ...) CASE(floats, name##_f32(__VA_ARGS__)) CASE(doubles, name##_f64(__VA_ARGS__))

// Floating point.
REALS(vmaxq, a, b) REALS(vminq, a, b) REALS(vmaxnmq, a, b) REALS(vminnmq, a, b) REALS(vpmaxq, a, b) REALS(vpminnmq, a, b)
REALS(vpaddq, a, b) REALS(vaddvq, a) REALS(vmaxvq, a) REALS(vminvq, a) REALS(vmaxnmvq, a) REALS(vminnmvq, a)
CASE(floats, vpmin_f32(a, b)) REALS(vabdq, a, b) CASE(floats, vabds_f32(a, b)) REALS(vcageq, a, b) REALS(vcaltq, a, b)
EXACT(vrecpeq_f32, a) EXACT(vrecpeq_f64, a) EXACT(vrecpeq_f16, a) EXACT(vrsqrteq_f32, a) EXACT(vrsqrted_f64, a)
EXACT(vrsqrteq_f16, a)
REALS(vrecpsq, a, b) REALS(vrsqrtsq, a, b) REALS(vmulxq, a, b) CASE(floats, vrecpxs_f32(a)) CASE(doubles, vrecpxd_f64(a))
REALS(vrndnq, a) REALS(vrndaq, a) REALS(vfmsq, a, b, c) REALS(vcaddq_rot90, a, b) REALS(vcaddq_rot270, a, b)
REALS(vcmlaq, a, b, c) REALS(vcmlaq_rot90, a, b, c) REALS(vcmlaq_rot180, a, b, c) REALS(vcmlaq_rot270, a, b, c)

// Conversions.
#define TO_INTEGERS(name) EXACT(name##q_s32_f32, a) EXACT(name##q_u32_f32, a) EXACT(name##q_s64_f64, a) EXACT(name##d_u64_f64, a)
TO_INTEGERS(vcvt) TO_INTEGERS(vcvta) TO_INTEGERS(vcvtm) TO_INTEGERS(vcvtn) TO_INTEGERS(vcvtp)
EXACT(vcvtq_n_s32_f32, a, 7) EXACT(vcvtq_n_u64_f64, a, 64) EXACT(vcvtq_n_f32_u32, a, 32) EXACT(vcvtd_n_f64_s64, a, 5)
CASE(floats, vcvtx_f32_f64(a)) CASE(floats, vcvtxd_f32_f64(a)) EXACT(vcvt_f16_f32, a) CASE(floats, vcvt_f32_f16(a))

// Integers.
INTEGERS(vmaxq, a, b) INTEGERS(vmin, a, b) INTEGERS(vpmaxq, a, b) INTEGERS(vpmin, a, b) AND_LONG(vpaddq, a, b)
INTEGERS(vmaxvq, a) INTEGERS(vminv, a) AND_LONG(vaddvq, a) INTEGERS(vaddlvq, a) INTEGERS(vpaddlq, a) EXACT(vpaddl_s32, a)
INTEGERS(vpadalq, a, b) AND_LONG(vqaddq, a, b) AND_LONG(vqsubq, a, b) EXACT(vqadds_s32, a, b) EXACT(vqsubb_u8, a, b)
SIGNED(vuqaddq, a, b) UNSIGNED(vsqaddq, a, b) SIGNED(vabsq, a) SIGNED(vqabsq, a) SIGNED(vqnegq, a) INTEGERS(vabdq, a, b)
INTEGERS(vabdl, a, b) INTEGERS(vhaddq, a, b) INTEGERS(vrhaddq, a, b) INTEGERS(vhsubq, a, b) WIDE(vaddhn, a, b)
WIDE(vraddhn, a, b) WIDE(vrsubhn, a, b) WIDE(vqmovn, a) WIDE_SIGNED(vqmovun, a) EXACT(vqmovnd_s64, a) EXACT(vqmovund_s64, a)
INTEGERS(vmull, a, b) DOUBLING(vqdmull, a, b) EXACT(vqdmulls_s32, a, b) DOUBLING(vqdmlal, a, b, c) DOUBLING(vqdmulhq, a, b)
DOUBLING(vqrdmulhq, a, b) DOUBLING(vqdmulhq_lane, a, b, 1) DOUBLING(vqrdmulh_laneq, a, b, 3) EXACT(vqrdmulhs_s32, a, b)
DOUBLING(vqrdmlahq, a, b, c) DOUBLING(vqrdmlshq, a, b, c) EXACT(vdotq_s32, a, b, c) EXACT(vdot_u32, a, b, c)
EXACT(vusdotq_s32, a, b, c) SIGNED(vclsq, a) SIGNED(vclzq, a) EXACT(vcntq_u8, a) EXACT(vrbitq_u8, a)
EXACT(vrecpeq_u32, a) EXACT(vrsqrteq_u32, a) EXACT(vmulq_p8, a, b) EXACT(vmull_p8, a, b) EXACT(vmull_p64, a, b)
EXACT(__crc32b, a, b) EXACT(__crc32d, a, b) EXACT(__crc32ch, a, b) EXACT(__crc32cw, a, b)

// Shifts.
AND_LONG(vshlq, a, b) AND_LONG(vrshlq, a, b) AND_LONG(vqshlq, a, b) AND_LONG(vqrshlq, a, b) EXACT(vqshld_s64, a, b)
INTEGERS(vrshrq_n, a, 8) SIGNED(vqshluq_n, a, 3) SIGNED(vqshluq_n, a, 0) WIDE(vrshrn_n, a, 3) WIDE(vqshrn_n, a, 5)
WIDE(vqrshrn_n, a, 8) WIDE_SIGNED(vqshrun_n, a, 1) WIDE_SIGNED(vqrshrun_n, a, 4) EXACT(vqrshrnd_n_s64, a, 9)
INTEGERS(vsliq_n, a, b, 3) INTEGERS(vsriq_n, a, b, 8)

// Tables.
EXACT(vqtbl1q_u8, a, b) EXACT(vqtbl2_u8, a, b) EXACT(vqtbl3q_u8, a, b) EXACT(vqtbl4q_u8, a, b) EXACT(vqtbx1q_u8, c, a, b)
EXACT(vqtbx4_u8, c, a, b) EXACT(vtbl1_u8, a, b) EXACT(vtbx3_u8, c, a, b)

// Memory.
#define STRUCTURES(n) EXACT(vld##n##q_u8, AT(uint8_t)) EXACT(vld##n##_f32, AT(float)) EXACT(vld##n##q_dup_s16, AT(int16_t)) \
  EXACT(vld##n##q_lane_f32, AT(float), a, 2) EXACT(vld1q_u32_x##n, AT(uint32_t)) CASE(exact, ({ vst##n##q_u16(AT(uint16_t), a); 0; })) \
  CASE(exact, ({ vst##n##q_lane_f64(AT(double), a, 1); 0; })) CASE(exact, ({ vst1_u8_x##n(AT(uint8_t), a); 0; }))
STRUCTURES(2) STRUCTURES(3) STRUCTURES(4) CASE(exact, __dmb(11), __yield(), __pld(AT(char)), 0)

// Assembly.
#define ASSEMBLY(match, type, text) CASE(match, [](type x, type y, type z) { \
  asm(text : "+w"(x) : "w"(y), "w"(z)); return x; }(a, b, c))
ASSEMBLY(floats, float32x4_t, "fmla %0.4s, %1.4s, %2.s[3]\n") ASSEMBLY(doubles, float64x2_t, "fmls %0.2d, %1.2d, %2.2d")
    // clang-format on
