// weft::vec.
#include "fixture.hpp"

#include <array>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Vectors);

static_assert(alignof(vec<float, 4>) == 16 && alignof(vec<float, 2>) == 8 && alignof(vec<double, 4>) == 16);
static_assert(sizeof(vec<float, 3>) == 12 && alignof(vec<half, 8>) == 16 && alignof(vec<u8, 6>) == 2);
static_assert(vec{1, 2} * 3 + vec{0, 1} == vec{3, 7} && dot(vec{1, 2, 3}, vec{4, 5, 6}) == 32);
static_assert((10 - vec{1, 2}).cast<float>() == vec{9.F, 8.F} && (~vec{0U} >> 31) == vec{1U} && -vec{1} == vec{-1});

TEST_P(Vectors, ComputeAsOnTheHost) {
  EXPECT_TRUE(matches_host([](u32 i) {
    auto words = vec<u32, 3>::generate([i](std::size_t k) { return scramble(i + k); });
    words ^= words >> 7;
    words[i % 3] += 5;
    const auto [x, y, z] = words % vec{7U, 100U, 1000U};
    const vec<half, 4> halves = vec{x, y, z, i}.cast<half>() / 4;
    return std::tuple{words.cast<u8>() * words.cast<u8>(), halves, halves.map([](float each) { return each > 20; }),
                      x + y + z};
  }));
}

template <class T, std::size_t N> void check_wide_accesses(const queue& q) {
  constexpr u32 count = 100;
  const auto values = tabulate(count * N, [](u32 i) { return static_cast<T>(i % 50); });
  const buffer in(q, values);
  buffer<T> out(q, in.size());
  q.launch(threads(count, count), [in = as_vectors<N>(in.span()), out = out.data()] {
    auto& tile = shared<vec<T, N>[count]>();
    const u32 i = local_id().x;
    tile[count - 1 - i] = in[i] * 2;
    group::barrier();
    (tile[count - 1 - i] + vec<T, N>::load(&in[i][0])).store(out + i * N);
  });
  EXPECT_TRUE(compare(q, out, tabulate(count * N, [](u32 i) { return static_cast<T>(i % 50 * 3); })))
      << N << " of " << sizeof(T);
}

TEST_P(Vectors, MoveWhole) {
  check_wide_accesses<float, 4>(q);
  check_wide_accesses<float, 3>(q);
  check_wide_accesses<u64, 4>(q);
  check_wide_accesses<half, 8>(q);
  check_wide_accesses<u8, 16>(q);
}

TEST_P(Vectors, NeedAlignedSpansOfWholeVectors) {
  buffer<float> data(q, 16);
  EXPECT_EQ(as_vectors<4>(data.span().subspan(4, 8)).size(), 2U);
  EXPECT_TRUE(throws(errc::invalid_argument, {"aligned"}, [&] { as_vectors<4>(data.span().subspan(2, 8)); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"multiple"}, [&] { as_vectors<4>(data.span().first(6)); }));
}

}  // namespace
}  // namespace weft_test
