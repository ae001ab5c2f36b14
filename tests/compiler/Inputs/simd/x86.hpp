// The intrinsics of x86 that Clang does not turn into plain vector arithmetic.
#pragma once

#include "cases.hpp"

#include <immintrin.h>

// clang-format off
#define FROM_AVX(match, name, ...) CASE(match, _mm_##name(__VA_ARGS__)) CASE(match, _mm256_##name(__VA_ARGS__))
#ifdef __AVX512VBMI__
#define AVX512(...) CASE(__VA_ARGS__)
#else
#define AVX512(...)
#endif
#define ANY_WIDTH(match, name, ...) FROM_AVX(match, name, __VA_ARGS__) AVX512(match, _mm512_##name(__VA_ARGS__))
#define ONLY_AVX512(match, name, ...) AVX512(match, _mm_##name(__VA_ARGS__)) AVX512(match, _mm512_##name(__VA_ARGS__))
#define SCALARS(name, ...) CASE(floats, _mm_##name##_ss(__VA_ARGS__)) CASE(doubles, _mm_##name##_sd(__VA_ARGS__))
#define REALS(widths, name, ...) widths(floats, name##_ps, __VA_ARGS__) widths(doubles, name##_pd, __VA_ARGS__)
#define EXACT_REALS(widths, name, ...) widths(exact, name##_ps, __VA_ARGS__) widths(exact, name##_pd, __VA_ARGS__)
#define PAIR(name) ANY_WIDTH(exact, name, a, b)

// Floating point.
EXACT_REALS(ANY_WIDTH, min, a, b) EXACT_REALS(ANY_WIDTH, max, a, b) SCALARS(min, a, b) SCALARS(max, a, b)
REALS(FROM_AVX, addsub, a, b) REALS(FROM_AVX, hadd, a, b) REALS(FROM_AVX, hsub, a, b) REALS(ANY_WIDTH, sqrt, a)
REALS(ANY_WIDTH, fmaddsub, a, b, c) REALS(FROM_AVX, fmsubadd, a, b, c) SCALARS(fnmadd, a, b, c)
FROM_AVX(floats, dp_ps, a, b, 0xff) FROM_AVX(floats, dp_ps, a, b, 0x75) CASE(doubles, _mm_dp_pd(a, b, 0x31))
FROM_AVX(estimated_floats, rcp_ps, a) FROM_AVX(estimated_floats, rsqrt_ps, a)
CASE(estimated_floats, _mm_rcp_ss(a)) CASE(estimated_floats, _mm_rsqrt_ss(a))
REALS(FROM_AVX, floor, a) REALS(FROM_AVX, ceil, a) REALS(FROM_AVX, round, a, 4) REALS(FROM_AVX, round, a, 11)
SCALARS(round, a, b, 9) SCALARS(round, a, b, 8)
#define COMPARE(predicate) CASE(exact, _mm_cmp_ss(a, b, predicate)) CASE(exact, _mm_cmp_sd(a, b, (predicate) + 17))
COMPARE(0) COMPARE(1) COMPARE(2) COMPARE(3) COMPARE(4) COMPARE(5) COMPARE(6) COMPARE(7)
COMPARE(8) COMPARE(9) COMPARE(10) COMPARE(11) COMPARE(12) COMPARE(13) COMPARE(14) EXACT_REALS(FROM_AVX, cmp, a, b, 9)
#define FLAG(name) CASE(exact, _mm_comi##name##_ss(a, b)) CASE(exact, _mm_ucomi##name##_sd(a, b))
FLAG(eq) FLAG(neq) FLAG(lt) FLAG(le) FLAG(gt) FLAG(ge)

// Conversions.
ANY_WIDTH(exact, cvtps_epi32, a) ANY_WIDTH(exact, cvttps_epi32, a) ANY_WIDTH(exact, cvtpd_epi32, a)
ANY_WIDTH(exact, cvttpd_epi32, a) ANY_WIDTH(floats, cvtpd_ps, a) CASE(floats, _mm_cvtsd_ss(a, b))
#define TO_INTEGER(name) CASE(exact, _mm_##name##_si32(a)) CASE(exact, _mm_##name##_si64(a))
TO_INTEGER(cvtss) TO_INTEGER(cvttss) TO_INTEGER(cvtsd) TO_INTEGER(cvttsd)
ANY_WIDTH(exact, cvtps_ph, a, 0) FROM_AVX(exact, cvtps_ph, a, 1) FROM_AVX(exact, cvtps_ph, a, 2)
FROM_AVX(exact, cvtps_ph, a, 3) ANY_WIDTH(floats, cvtph_ps, a)

// Integers.
PAIR(packs_epi16) PAIR(packs_epi32) PAIR(packus_epi16) PAIR(packus_epi32) PAIR(avg_epu8) PAIR(avg_epu16)
PAIR(mulhi_epi16) PAIR(mulhi_epu16) PAIR(mulhrs_epi16) PAIR(madd_epi16) PAIR(maddubs_epi16) PAIR(sad_epu8)
PAIR(adds_epi8) PAIR(subs_epu16) PAIR(mul_epi32) PAIR(max_epu8) PAIR(unpackhi_epi8) ANY_WIDTH(exact, abs_epi16, a)
FROM_AVX(exact, mpsadbw_epu8, a, b, 0x1e) FROM_AVX(exact, mpsadbw_epu8, a, b, 0x21) CASE(exact, _mm_minpos_epu16(a))
FROM_AVX(exact, sign_epi8, a, b) FROM_AVX(exact, sign_epi16, a, b) FROM_AVX(exact, sign_epi32, a, b)
#define HORIZONTAL(name) FROM_AVX(exact, name##_epi16, a, b) FROM_AVX(exact, name##_epi32, a, b) FROM_AVX(exact, name##s_epi16, a, b)
HORIZONTAL(hadd) HORIZONTAL(hsub)
#define SHIFT(name, lanes) PAIR(name##_##lanes) ANY_WIDTH(exact, name##i_##lanes, a, int(b) & 0xff)
SHIFT(sll, epi16) SHIFT(sll, epi32) SHIFT(sll, epi64) SHIFT(srl, epi16) SHIFT(srl, epi32) SHIFT(srl, epi64)
SHIFT(sra, epi16) SHIFT(sra, epi32) CASE(exact, _mm_slli_epi32(a, b))
PAIR(sllv_epi32) PAIR(sllv_epi64) PAIR(srlv_epi32) PAIR(srlv_epi64) PAIR(srav_epi32)
#define TEST_BITS(name) CASE(exact, _mm_##name##_si128(a, _mm_srli_epi64(b, 62))) \
  CASE(exact, _mm256_##name##_si256(a, _mm256_srli_epi64(b, 63))) EXACT_REALS(FROM_AVX, name, a, b)
TEST_BITS(testz) TEST_BITS(testc) TEST_BITS(testnzc) EXACT_REALS(FROM_AVX, movemask, a) FROM_AVX(exact, movemask_epi8, a)

// Shuffles.
EXACT_REALS(FROM_AVX, blendv, a, b, c) FROM_AVX(exact, blendv_epi8, a, b, c) PAIR(shuffle_epi8)
EXACT_REALS(ANY_WIDTH, permutevar, a, b) CASE(exact, _mm256_permutevar8x32_epi32(a, b))
CASE(exact, _mm256_permutevar8x32_ps(a, b)) CASE(exact, _mm_insert_ps(a, b, 0x9c)) CASE(exact, _mm_insert_ps(a, b, 0x71))

// Memory. The indices stay inside `memory`.
CASE(exact, _mm_lddqu_si128((const __m128i*)(AT(char) + 3))) CASE(exact, _mm256_lddqu_si256(AT(__m256i)))
#define MASKED(name, type) FROM_AVX(exact, maskload_##name, AT(type), a) \
  CASE(exact, _mm_maskstore_##name(AT(type), a, b), 0) CASE(exact, _mm256_maskstore_##name(AT(type), a, b), 0)
MASKED(ps, float) MASKED(pd, double) MASKED(epi32, int) MASKED(epi64, long long)
CASE(exact, _mm_maskmoveu_si128(a, b, AT(char) + 1), _mm_sfence(), 0)
CASE(exact, _mm_stream_ps(AT(float), a), _mm_mfence(), _mm_prefetch(AT(char), _MM_HINT_T0), _mm_pause(), _mm_lfence(), 0)
CASE(exact, _mm_stream_load_si128(AT(__m128i))) CASE(exact, _mm_getcsr() & ~0x3f)
#define GATHER(name, type, narrow, wide) \
  CASE(exact, _mm_mask_i32gather_##name(a, AT(type) + 2, _mm_srai_epi32(b, 29), c, 2)) \
  CASE(exact, _mm_mask_i64gather_##name(a, AT(type), _mm_srli_epi64(b, 61), c, 8)) \
  CASE(exact, _mm256_i32gather_##name(AT(type), narrow(b, 27), 1)) \
  CASE(exact, _mm256_mask_i64gather_##name(a, AT(type), wide(b, 61), c, 4))
GATHER(ps, float, _mm256_srli_epi32, _mm256_srli_epi64) GATHER(epi32, int, _mm256_srli_epi32, _mm256_srli_epi64)
GATHER(pd, double, _mm_srli_epi32, _mm256_srli_epi64) GATHER(epi64, long long, _mm_srli_epi32, _mm256_srli_epi64)

// Strings.
#define STRINGS(name, control) CASE(exact, _mm_cmpistr##name(a, b, control)) \
  CASE(exact, _mm_cmpestr##name(a, int(c) % 20, b, int(c) / 20 % 20, control))
STRINGS(m, 0x00) STRINGS(m, 0x44) STRINGS(m, 0x06) STRINGS(m, 0x08) STRINGS(m, 0x0c) STRINGS(m, 0x7d) STRINGS(m, 0x17)
STRINGS(i, 0x0c) STRINGS(i, 0x58) STRINGS(i, 0x31) STRINGS(a, 0x0c) STRINGS(c, 0x0c) STRINGS(o, 0x08) STRINGS(s, 0x01)
STRINGS(z, 0x00) CASE(exact, _mm_cmpestri(a, c, b, memory, 0x48))

// Bits.
#define WORDS(name) CASE(exact, name##_u32(a, b)) CASE(exact, name##_u64(a, b))
WORDS(__bextr) WORDS(_bzhi) WORDS(_pdep) WORDS(_pext) WORDS(_mm_crc32)
CASE(exact, _mm_crc32_u8(a, b)) CASE(exact, _mm_crc32_u16(a, b)) CASE(exact, _tzcnt_u64(a)) CASE(exact, _lzcnt_u32(a))
CASE(exact, _addcarry_u32(c, a, b, AT(unsigned))) CASE(exact, _subborrow_u64(c, a, b, AT(unsigned long long)))
CASE(exact, _mm_clmulepi64_si128(a, b, 0x01)) CASE(exact, _mm_clmulepi64_si128(a, b, 0x10))

// Assembly.
#ifdef __AVX__  // Without it, no register holds 256 bits.
// NOLINTBEGIN(bugprone-macro-parentheses): `asm` takes only a bare string literal
#define ASSEMBLY(match, type, text, output) CASE(match, [](type x, type y, type z) { \
  asm(text : output(x) : "x"(y), "x"(z)); return x; }(a, b, c))
// NOLINTEND(bugprone-macro-parentheses)
ASSEMBLY(exact, __m128, "minps %1, %0", "+x") ASSEMBLY(exact, __m256d, "vmaxpd %1, %2, %0", "=x")
ASSEMBLY(floats, __m256, "vfmadd231ps %1, %2, %0", "+x")
#endif

// AVX-512 alone.
AVX512(floats, _mm512_add_round_ps(a, b, 8)) AVX512(doubles, _mm512_div_round_pd(a, b, 8))
AVX512(floats, _mm512_sqrt_round_ps(a, 8)) AVX512(doubles, _mm512_fmadd_round_pd(a, b, c, 8))
AVX512(floats, _mm_fmadd_round_ss(a, b, c, 8)) AVX512(floats, _mm_mask_mul_round_ss(c, memory, a, b, 8))
AVX512(doubles, _mm_mask_sqrt_round_sd(c, memory, a, b, 8)) AVX512(exact, _mm_mask_max_sd(c, memory, a, b))
ONLY_AVX512(estimated_floats, mask_rcp14_ps, b, c, a) ONLY_AVX512(estimated_doubles, rsqrt14_pd, a)
AVX512(estimated_floats, _mm_mask_rsqrt14_ss(c, memory, a, b)) AVX512(floats, _mm512_floor_ps(a))
REALS(ONLY_AVX512, mask_roundscale, b, c, a, 0x32) AVX512(doubles, _mm_mask_roundscale_sd(c, memory, a, b, 0x10))
ONLY_AVX512(exact, mask_cmp_ps_mask, c, a, b, 10) AVX512(exact, _mm512_cmp_round_pd_mask(a, b, 1, 8))
AVX512(exact, _mm_mask_cmp_ss_mask(c, a, b, 6)) AVX512(exact, _mm_comi_round_sd(a, b, 2, 8))
ONLY_AVX512(exact, mask_cvtps_epu32, b, c, a) ONLY_AVX512(exact, mask_cvttpd_epu32, b, c, a)
ONLY_AVX512(exact, mask_cvtps_epi64, b, c, a) ONLY_AVX512(exact, cvttpd_epu64, a) ONLY_AVX512(exact, cvtpd_epi64, a)
AVX512(exact, _mm512_cvt_roundps_epi32(a, 9)) AVX512(exact, _mm_cvt_roundsd_u32(a, 10)) AVX512(exact, _mm_cvttss_u64(a))
AVX512(floats, _mm512_cvt_roundpd_ps(a, 10)) AVX512(floats, _mm_mask_cvtpd_ps(b, c, a))
AVX512(doubles, _mm512_cvt_roundps_pd(a, 8)) AVX512(floats, _mm_mask_cvt_roundsd_ss(c, memory, a, b, 9))
AVX512(doubles, _mm_mask_cvt_roundss_sd(c, memory, a, b, 8)) AVX512(floats, _mm512_cvt_roundph_ps(a, 8))
ONLY_AVX512(floats, mask_cvtepu64_ps, b, c, a) AVX512(floats, _mm512_cvt_roundepi32_ps(a, 8))
AVX512(floats, _mm_cvt_roundu32_ss(a, b, 8)) ONLY_AVX512(exact, mask_cvtps_ph, b, c, a, 3)
ONLY_AVX512(exact, mask_cvtepi64_epi8, b, c, a) ONLY_AVX512(exact, cvtsepi32_epi16, a) ONLY_AVX512(exact, cvtusepi64_epi32, a)
AVX512(exact, _mm512_mask_cvtsepi32_storeu_epi8(AT(char), c, a), 0) ONLY_AVX512(exact, sra_epi64, a, b)
ONLY_AVX512(exact, srlv_epi16, a, b) ONLY_AVX512(exact, ternarylogic_epi32, a, b, c, 0xca)
ONLY_AVX512(exact, ternarylogic_epi64, a, b, c, 0x1e) ONLY_AVX512(exact, permutexvar_epi8, a, b)
AVX512(exact, _mm512_permutexvar_pd(a, b)) ONLY_AVX512(exact, permutex2var_ps, a, b, c)
ONLY_AVX512(exact, permutex2var_epi16, a, b, c) ONLY_AVX512(exact, mask_compress_ps, a, c, b)
ONLY_AVX512(exact, maskz_expand_epi64, c, a) ONLY_AVX512(exact, mask_blend_epi8, c, a, b)
AVX512(exact, _mm512_cmplt_epi8_mask(a, b)) AVX512(exact, _mm512_kortestz(a, b)) AVX512(exact, _kadd_mask16(a, b))
AVX512(exact, _ktestc_mask8_u8(a, b)) AVX512(exact, _ktestz_mask32_u8(a, b))
AVX512(exact, _mm512_reduce_max_epi32(a)) AVX512(exact, _mm512_reduce_add_epi64(a)) AVX512(exact, _mm512_reduce_min_epu32(a))
AVX512(exact, _mm512_reduce_or_epi32(a)) AVX512(floats, _mm512_reduce_add_ps(_mm512_cvtepi32_ps(_mm512_srai_epi32(a, 16))))
AVX512(doubles, _mm512_reduce_max_pd(_mm512_cvtepi32_pd(a))) ONLY_AVX512(exact, mask_loadu_ps, a, c, AT(float))
AVX512(exact, _mm512_mask_storeu_epi16(AT(char), c, a), 0) AVX512(exact, _mm512_maskz_expandloadu_pd(c, AT(double)))
AVX512(exact, _mm512_mask_compressstoreu_ps(AT(float), c, a), 0)
AVX512(exact, _mm512_mask_i32gather_ps(a, c, _mm512_srli_epi32(b, 28), AT(float), 4))
AVX512(exact, _mm_mmask_i64gather_ps(a, c, _mm_srli_epi64(b, 60), AT(float), 4))
AVX512(exact, _mm512_mask_i32scatter_pd(AT(double), c, _mm256_srli_epi32(b, 29), a, 8), 0)
#ifdef __AVX512VNNI__
ONLY_AVX512(exact, dpbusd_epi32, a, b, c) ONLY_AVX512(exact, dpwssds_epi32, a, b, c)
#endif
#ifdef __AVX512BF16__
ONLY_AVX512(exact, mask_cvtneps_pbh, b, c, a) ONLY_AVX512(exact, cvtne2ps_pbh, a, b)
#endif
    // clang-format on
