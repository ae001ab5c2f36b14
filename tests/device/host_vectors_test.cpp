// The host's vector types and intrinsics in kernels. tests/compiler/simd has every intrinsic.
#include "fixture.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <tuple>

#ifdef __SSE2__
#include <cpuid.h>
#include <emmintrin.h>
#else
#include <arm_neon.h>
#endif

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(HostVectors);

using Bytes = std::uint8_t __attribute__((vector_size(16)));
using Words = u32 __attribute__((vector_size(16)));
using Three = std::int16_t __attribute__((ext_vector_type(3)));
using Flags = bool __attribute__((ext_vector_type(16)));
using Four = std::array<u32, 4>;

constexpr Words rows[] = {{1, 2, 3, 4}, {50, 60, 70, 80}, {900, 1000, 1100, 1200}};

Words spread(u32 x, u32 y) { return Words{x, y, x * y, x ^ y >> 3}; }

TEST_P(HostVectors, VectorsAreOrdinaryValues) {
  const auto compute = [](u32 x, u32 y) {
    Words words = spread(x, y);
    for (u32 i = 0; i < x % 5; ++i) words = words > rows[(y + i) % 3] << 20 ? words * 3 : words + rows[i % 3];
    Bytes bytes = std::bit_cast<Bytes>(words);
    bytes[x % 16] += bytes[y % 16];
    const Flags high = __builtin_convertvector(bytes > 100, Flags);
    const Three three = __builtin_convertvector(__builtin_shufflevector(bytes, bytes, 9, 2, 15), Three) * 77;
    return std::tuple(std::bit_cast<Four>(bytes), std::bit_cast<std::uint16_t>(high), int{three.x + three.y - three.z},
                      __builtin_reduce_max(bytes), __builtin_reduce_xor(words));
  };
  EXPECT_TRUE(test::compare_with_host(q, compute));
}

TEST_P(HostVectors, VectorsAreArgumentsAndElements) {
  buffer data(q, tabulate(64, [](u32 i) { return Four{i, 1, 2, 3}; }));
  q.launch(threads(64, 64), [data = data.data(), step = Words{10, 20, 30, 40}] {
    auto& tile = shared<Words[64]>();
    tile[local_id().x] = std::bit_cast<Words>(data[local_id().x]) + step;
    group::barrier();
    *reinterpret_cast<Words*>(&data[local_id().x]) = tile[63 - local_id().x];
  });
  EXPECT_TRUE(compare(q, data, tabulate(64, [](u32 i) { return Four{73 - i, 21, 32, 43}; })));
}

TEST_P(HostVectors, IntrinsicsGiveTheHostsResults) {
  const auto compute = [](u32 x, u32 y) {
    // Bit 24 is in the exponent, so none of these numbers is denormal.
    const Words a = spread(x, y) | 1U << 24, b = spread(~y, x) | 1U << 24;
#ifdef __SSE2__
    const __m128i whole = _mm_cvtps_epi32(_mm_min_ps(std::bit_cast<__m128>(a), std::bit_cast<__m128>(b)));
    const __m128i packed = _mm_packus_epi16(_mm_packs_epi32(whole, whole), std::bit_cast<__m128i>(a));
    const __m128i shifted =
        _mm_sll_epi32(_mm_madd_epi16(packed, std::bit_cast<__m128i>(b)), _mm_cvtsi32_si128(static_cast<int>(x % 40)));
    return std::tuple(std::bit_cast<Four>(whole), std::bit_cast<Four>(shifted), _mm_movemask_epi8(packed));
#else
    const int32x4_t whole = vcvtnq_s32_f32(vminq_f32(std::bit_cast<float32x4_t>(a), std::bit_cast<float32x4_t>(b)));
    const int32x4_t shifted =
        vqrshlq_s32(vqdmulhq_s32(whole, std::bit_cast<int32x4_t>(b)), std::bit_cast<int32x4_t>(a));
    return std::tuple(std::bit_cast<Four>(whole), std::bit_cast<Four>(shifted),
                      vaddlvq_u8(std::bit_cast<uint8x16_t>(a)));
#endif
  };
  EXPECT_TRUE(test::compare_with_host(q, compute));
}

#ifdef __SSE2__
TEST_P(HostVectors, CpuidReportsNothing) {
  buffer out(q, std::vector<u32>{1});
  q.for_each(1, [out = out.data()](std::size_t) { *out = __get_cpuid_max(0, nullptr); });
  EXPECT_TRUE(compare(q, out, std::vector<u32>{0}));
}
#endif

}  // namespace
}  // namespace weft_test
