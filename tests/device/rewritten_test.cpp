// Kernels that the compiler rewrites for speed must give what their source says.
#include "fixture.hpp"

#include <limits>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Rewritten);

TEST_P(Rewritten, ALaunchWhoseBuffersOverlapSeesItsOwnStores) {
  const auto run = [&](u32* to, const u32* from) {
    q.launch(threads(1, 1), [to, from] {
      for (u32 turn = 0; turn < 5; ++turn) *to += from[turn % 2];
    });
  };
  buffer<u32> first = filled(2, 1U), second = filled(2, 1U);
  run(first.data(), second.data());
  EXPECT_EQ(q.read(first)[0], 6U);
  run(second.data(), second.data());
  EXPECT_EQ(q.read(second)[0], 14U);
  run(first.data() + 1, first.data());
  EXPECT_EQ(q.read(first)[1], 46U);
  run(second.data(), first.data());
  EXPECT_EQ(q.read(second)[0], 124U);
}

template <class T> void check_divisions(const queue& q) {
  const auto divide = [](T a, T b, u32 shift) {
    b >>= shift % std::numeric_limits<T>::digits;
    if (b == 0 || (b == T(-1) && a == std::numeric_limits<T>::min())) b = 1;
    return std::array<T, 4>{T(a / b), T(a % b), T(a / b * b / b), T(T(a >> (sizeof(T) * 4)) / b)};
  };
  EXPECT_TRUE(test::compare_with_host(q, divide, {}, test::any<T>{}, test::any<T>{}, test::between(0U, 63U)));
}

TEST_P(Rewritten, IntegersDivideExactly) {
  check_divisions<u32>(q);
  check_divisions<std::int32_t>(q);
  check_divisions<std::uint64_t>(q);
  check_divisions<std::int64_t>(q);
}

TEST_P(Rewritten, NeighboursInSharedMemoryKeepTheirPlaces) {
  constexpr u32 count = 64;
  buffer<u32> sums(q, count);
  q.launch(threads(count, count), [sums = sums.data()] {
    auto& rows = shared<u32[4][4 * count]>();
    const u32 rank = group::rank();
    for (u32 i = 0; i < 16; ++i) rows[i / 4][rank + i % 4 * count] = i / 4 * 1000 + rank + i % 4 * count;
    group::barrier();
    u32 sum = 0;
    for (u32 row = 0; row <= rank % 4; ++row)
      for (u32 i = 0; i < 6; ++i) sum = sum * 3 + rows[row][rank / 2 * 4 + (5 - i)];
    sums[rank] = sum;
  });
  EXPECT_EQ(q.read(sums), tabulate(count, [](u32 rank) {
              u32 sum = 0;
              for (u32 row = 0; row <= rank % 4; ++row)
                for (u32 i = 0; i < 6; ++i) sum = sum * 3 + row * 1000 + rank / 2 * 4 + (5 - i);
              return sum;
            }));
}

}  // namespace
}  // namespace weft_test
