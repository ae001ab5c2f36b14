// Kernels that a driver's compiler got wrong, until Weft spelled them differently.
#include "fixture.hpp"

#include <bit>
#include <cmath>

namespace weft_test {
namespace {

using i8 = std::int8_t;
using i16 = std::int16_t;

class MiscompileTest : public DeviceTest {
 protected:
  /// Whether `function(in + i)` is the same in a kernel as on the host. It may read eight elements.
  template <class T, class Function> testing::AssertionResult agrees(std::vector<T> values, Function function) const {
    for (u32 i = 0; i < 200; ++i) values.push_back(static_cast<T>(scramble_wide(i)));
    const buffer in(q, values);
    const std::size_t count = values.size() - 7;
    return compare(tabulate_on_device(count, [in = in.data(), function](u32 i) { return function(in + i); }),
                   tabulate(count, [&](u32 i) { return function(values.data() + i); }));
  }
};

using Miscompiles = MiscompileTest;
WEFT_INSTANTIATE_TEST_SUITE(Miscompiles);

TEST_P(Miscompiles, NegateTheLeastShort) {
  EXPECT_TRUE(agrees<i16>({INT16_MIN}, [](const i16* x) { return i32{static_cast<i16>(-*x)}; }));
  EXPECT_TRUE(agrees<i16>({INT16_MIN}, [](const i16* x) { return static_cast<i16>(*x < 0 ? -*x : *x) < 1 ? 5 : 7; }));
}

TEST_P(Miscompiles, SwapAndCountNarrowBits) {
  EXPECT_TRUE(agrees<u16>({}, [](const u16* x) { return __builtin_bswap16(*x); }));
  EXPECT_TRUE(agrees<u16>({}, [](const u16* x) { return u64{std::rotl(*x, 8)}; }));
  EXPECT_TRUE(agrees<u16>({}, [](const u16* x) { return __builtin_bitreverse16(*x); }));
  EXPECT_TRUE(agrees<u8>({}, [](const u8* x) { return static_cast<u8>(std::popcount(*x)); }));
  EXPECT_TRUE(agrees<u8>({0}, [](const u8* x) { return static_cast<u8>(std::countl_zero(*x)); }));
}

TEST_P(Miscompiles, ShiftIntoTheUpperHalf) {
  EXPECT_TRUE(agrees<i32>({}, [](const i32* x) { return i64{*x} << 31; }));
  EXPECT_TRUE(agrees<i16>({}, [](const i16* x) { return i32{*x} << 15; }));
}

TEST_P(Miscompiles, TestTheLowestOf64Bits) {
  EXPECT_TRUE(agrees<u64>({}, [](const u64* x) {
    u32 sum = 0;
    if (__builtin_add_overflow(static_cast<u32>(x[5]), 0x997ac041U, &sum)) sum = ~sum;
    const u64 rest = x[4] % 0xfffffffb;
    return sum % 2 != 0 ? 5 : rest;
  }));
  EXPECT_TRUE(agrees<u64>({}, [](const u64* x) {
    u32 pair[2] = {static_cast<u32>(x[1]), static_cast<u32>(x[2])};
    pair[x[6] % 2] = 77;
    return pair[0];
  }));
}

TEST_P(Miscompiles, SumShortProducts) {
  EXPECT_TRUE(agrees<u8>({}, [](const u8* x) { return x[0] * u64{5} + 0xfffffffb + x[7] * u64{7}; }));
  EXPECT_TRUE(agrees<u8>({}, [](const u8* x) { return u64{x[0] * 3U + x[2] * 5U} + 0xfffffff0; }));
  EXPECT_TRUE(agrees<i8>({}, [](const i8* x) {
    i64 sum = 0xfffffff0;
    for (u32 i = 0; i < 4; ++i) sum += i64{x[i]} * x[i + 4];
    return sum;
  }));
  EXPECT_TRUE(agrees<i32>({}, [](const i32* x) { return (*x << 17 >> 22) * 5 + (*x << 11 >> 27) * 7; }));
}

TEST_P(Miscompiles, MultiplyAHighHalfInALoop) {
  const auto mix = [](const u64* x) {
    u32 hash = 0;
#pragma nounroll
    for (u32 turn = 0; turn <= x[0] % 100; ++turn) hash = static_cast<u32>(x[hash % 8] * 12345 >> 32) * 3;
    return hash;
  };
  EXPECT_TRUE(agrees<u64>({}, mix));
}

TEST_P(Miscompiles, RereadABufferThatMightHaveBeenATable) {
  static constexpr u32 table[4] = {2, 3, 5, 7};
  const auto update = [](u32* row, u32 i) {
    const u32* const from = row[3] % 2 == 0 ? row : table + i % 4;
    row[0] = *from * 3;
    row[1] = *from * 5;
    row[0] = *from + 1;
    row[2] = *from;
  };
  std::vector<u32> expected = random_words(256);
  buffer rows(q, expected);
  q.for_each(64, [rows = rows.data(), update](std::size_t i) { update(rows + 4 * i, i); });
  for (std::size_t i = 0; i < 64; ++i) update(&expected[4 * i], i);
  EXPECT_TRUE(compare(q.read(rows), expected));
}

// Threads that part in the inner loop must not share the outer one's counter.
TEST_P(Miscompiles, CountAroundALoopWithTwoEntries) {
  const auto count = [](u32* row, const u32* zeros, u32 i) {
    u32 turns_left = 4;
#pragma nounroll
    do {
      row[0] += 58;
      if (i % 4 != 0) goto middle;
      do {
        row[1 + zeros[0]] = i;
      middle:
        for (u32 more = zeros[1]; more != 0; more /= 3) row[2] += more;
      } while (zeros[2] != 0);
    } while (zeros[3] == 0 && turns_left-- != 0);
  };
  const std::vector<u32> zeros(4);
  std::vector<u32> expected(4 * 32);
  const buffer zeros_there(q, zeros);
  buffer rows(q, expected);
  q.launch(grid{1, 32}, [count, rows = rows.data(), zeros = zeros_there.data()] {
    count(rows + 4 * std::size_t{group::rank()}, zeros, group::rank());
  });
  for (std::size_t i = 0; i < 32; ++i) count(&expected[4 * i], zeros.data(), i);
  EXPECT_TRUE(compare(q.read(rows), expected));
}

TEST_P(Miscompiles, CountOnlySomeTurns) {
  EXPECT_TRUE(agrees<u32>({}, [](const u32* x) {
    u32 state = *x;
    for (u32 left = 3;; state = state * 51 + 7)
      if (state % 5 % 2 == 0 && left-- == 0) return state;
  }));
}

TEST_P(Miscompiles, SaturateALongSum) {
  EXPECT_TRUE(agrees<u64>({8}, [](const u64* x) {
    const u64 sum = __builtin_elementwise_add_sat(*x, u64{INT64_MAX});
    return std::pair(static_cast<u32>(sum >> 32), sum % 0xfffffffb);
  }));
}

TEST_P(Miscompiles, SaturateALongDifference) {
  const auto rest = [](const u64* x) { return x[0] % (x[1] | 1); };
  EXPECT_TRUE(agrees<u64>({}, [rest](const u64* x) { return rest(x) - std::min(rest(x), x[2] / 4); }));
  EXPECT_TRUE(agrees<u64>({}, [rest](const u64* x) { return std::max(rest(x), u64{1} << 61) - (u64{1} << 61); }));
  EXPECT_TRUE(agrees<u64>({}, [](const u64* x) { return x[0] < x[1] ? 0 : x[0] - x[1]; }));
  EXPECT_TRUE(agrees<u64>({}, [](const u64* x) {
    const u64 least = std::min(x[0], x[1]);
    return std::pair(least, x[0] - least);
  }));
  EXPECT_TRUE(agrees<i64>({}, [](const i64* x) {
    const i64 part = x[0] / (x[1] % 2 == 0 ? 1 : 3);
    return std::pair(__builtin_elementwise_sub_sat(part, x[2]), __builtin_elementwise_add_sat(part, x[3]));
  }));
}

// Those above are NVIDIA's faults, and this is lavapipe's.
TEST_P(Miscompiles, SkipALoadThatNoThreadReaches) {
  static constexpr u32 table[4] = {2, 3, 5, 7};
  buffer values = filled<u32>(64, 1);
  q.launch(grid{1, 32}, [values = values.data(), choice = 2] {
    const u32* const from = choice < 5 ? table : values + 40;
    values[group::rank()] = from[choice % 4];
  });
  EXPECT_EQ(q.read(values.span().first(32)), std::vector(32, 5U));
}

// LLVM's, with AVX-512.
TEST_P(Miscompiles, SetABitFieldUnderAMask) {
  const auto update = []<class T>(const T* x) {
    constexpr T field = 0xf0000;
    T word = x[0];
    for (u32 turn = 1; turn <= x[1] % 4; ++turn)
      if (x[turn] % 3 != 0) word = (word & ~field) | (x[turn + 4] & field);
    return word;
  };
  EXPECT_TRUE(agrees<u32>({}, update));
  EXPECT_TRUE(agrees<u64>({}, update));
}

// PoCL's time to compile would double with each of these steps.
TEST_P(Miscompiles, SkipManyBarriers) {
  constexpr u32 steps = 20, size = 8, choices = 0x9b6e5;
  buffer<u32> out(q, size);
  q.launch(grid{1, size}, [out = out.data(), choices = u32{choices}] {
    auto& ring = shared<u32[size]>();
    const u32 me = local_id().x;
    u32 value = me;
#pragma unroll
    for (u32 step = 0; step < steps; ++step) {
      if ((choices >> step & 1) == 0) continue;
      ring[me] = value;
      group::barrier();
      value = ring[(me + 1) % size] * 3 + step;
      group::barrier();
    }
    out[me] = value;
  });
  std::vector expected = tabulate(size, [](u32 i) { return i; });
  for (u32 step = 0; step < steps; ++step)
    if ((choices >> step & 1) != 0)
      expected = tabulate(size, [&](u32 i) { return expected[(i + 1) % size] * 3 + step; });
  EXPECT_TRUE(compare(q.read(out), expected));
}

// After a return that skips a barrier, PoCL sent all threads the way of the first.
TEST_P(Miscompiles, ReturnBeforeABarrierAndBranchAfterIt) {
  buffer out = filled<u32>(256, 0), other = filled<u32>(256, 0);
  q.launch(grid{1, 32}, [out = out.data(), other = other.data(), count = 2U, swaps = false] {
    if (other[0] != 0) return;
    auto& ring = shared<u32[128]>();
    const u32 me = local_id().x;
    for (u32 row = 0; row < 4; ++row) ring[me + 32 * row] = me;
    group::barrier();
    const auto write = [&](u32 i) { (swaps ? other : out)[ring[i] + i] = 1; };
    if (count == 128) {
      for (u32 row = 0; row < 4; ++row) write(me + 32 * row);
    } else {
      for (u32 i = me; i < count; i += 32) write(i);
    }
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(256, [](u32 i) { return i == 0 || i == 2 ? 1U : 0U; })));
}

// Lavapipe left both conversions out.
TEST_P(Miscompiles, AConversionAndItsWayBackStillRound) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const u32 word = scramble(i) >> 2;
    const float real = static_cast<float>(word % 4096) / 16;
    return std::tuple{static_cast<u32>(static_cast<float>(word)),
                      static_cast<i32>(static_cast<float>(-static_cast<i32>(word))),
                      static_cast<float>(static_cast<i32>(real)), static_cast<float>(static_cast<_Float16>(real))};
  }));
  EXPECT_TRUE(matches_host([](u32 i) { return static_cast<double>(static_cast<float>(1 + scramble(i) * 0x1p-40)); }));
}

// Lavapipe without AVX-512 took those above 2^24 for whole.
TEST_P(Miscompiles, RoundLargeDoubles) {
  EXPECT_TRUE(matches_host(
      [](u32 i) {
        const double x = static_cast<double>(static_cast<i64>(scramble_wide(i)) >> i % 64) / 4;
        return std::bit_cast<std::array<u64, 5>>(
            std::array{std::trunc(x), std::floor(x), std::ceil(x), std::nearbyint(x), std::round(x)});
      },
      2000));
}

/// A bit for each way of asking whether the two ends of `word`, taken as `Bits` bits, agree.
template <int Bits> u32 compare_ends(u64 word) {
  using Odd = unsigned _BitInt(Bits);
  const auto x = static_cast<Odd>(word);
  constexpr Odd low = (Odd{1} << (Bits - 32)) - 1;
  return u32{x >> 32 == (x & low)} | u32{x / (Odd{1} << 32) == (x & low)} << 1 | u32{x << 32 == (x & low << 32)} << 2 |
         u32{x == (x << 32 | x >> (Bits - 32))} << 3;
}

u32 is_even_once_checked(u32 a, std::uint16_t b) {
  u32 difference = 0;
  return (__builtin_sub_overflow(a, int{b}, &difference) ? ~difference : difference) % 2 == 0;
}

// The answers are written out, since Clang 22 gets some of them wrong on an x86 host.
TEST_P(Miscompiles, PiecesOfOddWidthsCompareRightly) {
  using Answers = std::array<u32, 3>;
  const std::pair<u64, Answers> cases[] = {
      {0, {15, 15, 0}}, {10, {7, 0, 1}}, {11, {0, 0, 0}}, {0x5'0007'0005, {7, 7, 0}}, {0x5'0005'0005, {7, 15, 0}}};
  buffer<Answers> answers(q, 32);
  for (const auto& [word, expected] : cases) {
    const buffer<u64> words(q, std::vector(16, word));
    q.launch({1, 16}, [out = answers.data(), each = words.data(), same = word, four = std::uint16_t{4}] {
      const auto answer = [&](u64 x) {
        return Answers{compare_ends<33>(x), compare_ends<48>(x), is_even_once_checked(static_cast<u32>(x), four)};
      };
      out[local_id().x] = answer(same);
      out[16 + local_id().x] = answer(each[local_id().x]);
    });
    EXPECT_EQ(q.read(answers), std::vector(32, expected)) << word;
  }
}

TEST_P(Miscompiles, ALoopMayHaveManyExits) {
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 x = scramble(i), result = 0;
    const auto leaves = [&](u32 exit) {
      x = x * 5 + exit;
      if (x % 251 != exit) return false;
      result = exit % 2 == 0 ? x / (exit + 3) : scramble(x + exit);
      return true;
    };
    for (u32 turn = 0; turn < i % 7; ++turn) {
      const bool left = [&]<u32... Exit>(std::integer_sequence<u32, Exit...>) {
        return (leaves(Exit) || ...);
      }(std::make_integer_sequence<u32, 140>{});
      if (left) return result;
    }
    return x;
  }));
}

TEST_P(Miscompiles, AGroupsLargeArraysFitTheDriversStack) {
  constexpr auto count = [](u32 x) {
    u32 counts[10'000] = {};
    for (u32 turn = 0; turn < 50; ++turn) {
      counts[x % std::size(counts)] += turn;
      x = x * 33 + counts[(x >> 3) % std::size(counts)];
    }
    return x;
  };
  try {
    EXPECT_TRUE(matches_host(count));
  } catch (const error& refusal) {
    if ((GetParam().target() != target::vulkan && GetParam().target() != target::webgpu) || is_software_driver()) throw;
    GTEST_SKIP() << refusal.what();
  }
}

TEST_P(Miscompiles, ASharedFlagThatAllThreadsClearStaysShared) {
  buffer out = filled(32, 0U);
  q.launch(threads(32, 32), [out = out.data()] {
    u32& flag = shared<u32>();
    atomic_store<scope::group>(flag, 0U);
    group::barrier();
    if (group::rank() == 7) flag = 5;
    group::barrier();
    out[group::rank()] = flag;
  });
  EXPECT_EQ(q.read(out), std::vector(32, 5U));
}

TEST_P(Miscompiles, TheAddressJustBeforeALocalArrayKeepsItsHighHalf) {
  EXPECT_TRUE(matches_host([](u32 i) {
    std::array<u32, 40> words{};
    for (u32 k = 0; k < words.size(); ++k) words[k] = i * 97 + k;
    for (u32 moved = 1; moved < i % 40; ++moved) {
      const u32 last = words[moved];
      std::memmove(words.data() + 1, words.data(), moved * sizeof(u32));
      words[0] = last;
    }
    return words;
  }));
}

TEST_P(Miscompiles, AnFmaOfTwoConstantsRoundsOnce) {
  EXPECT_TRUE(matches_host([](u32 i) { return std::fma(0.1F, 10.0F, -static_cast<float>(i % 2)); }));
}

TEST_P(Miscompiles, ALongShiftBesideAMask) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const u64 first = u64{scramble(i)} << 32 | scramble(i + 1), second = first * first;
    const auto mixed = [&](u64 x) {
      return std::bit_cast<double>(((x + i) * 0x9e3779b97f4a7c15 >> 12) | u64{0x3ff} << 52);
    };
    return mixed(static_cast<u64>(static_cast<i64>(first << 56) >> 56)) + mixed(second & 255);
  }));
}

}  // namespace
}  // namespace weft_test
