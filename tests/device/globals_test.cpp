// The host's ordinary variables, which a kernel sees as they are at the launch.
#include "fixture.hpp"

#include <cerrno>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Globals);

u32 offset = 0;
volatile u32 shaky = 3;
u32 large[100'000];
struct Settings {
  static inline u32 weights[3] = {1, 2, 3};
};

struct Sphere {
  explicit Sphere(u32 seed) : radius(scramble(seed) % 100) {}
  u32 radius, padding[40] = {};
};
const Sphere spheres[] = {Sphere(1), Sphere(2), Sphere(3)};

u32 read_all(u32 i) {
  const Sphere* nearest = &spheres[0];
  for (const Sphere& each : spheres)
    if ((each.radius + i) % 7 < (nearest->radius + i) % 7) nearest = &each;
  const u32* const folded[] = {&offset, large};
  return *folded[0] + shaky + large[i * 331 % 100'000] * Settings::weights[i % 3] + nearest->radius +
         static_cast<u32>(nearest - spheres);
}

void launch_read_all(const queue& q, buffer<u32>& out) {
  q.for_each(out.size(), [out = out.data()](std::size_t i) { out[i] = read_all(static_cast<u32>(i)); });
}

void change_all(u32 round) {
  offset = round;
  Settings::weights[1] = round + 5;
  std::iota(std::begin(large), round % 2 == 0 ? std::end(large) : large + 5, round * 1000);
}

TEST_P(Globals, EachLaunchSeesTheValuesThatItWasSubmittedWith) {
  const queue other(q.device());
  std::vector<buffer<u32>> results;
  std::vector<std::vector<u32>> expected;
  keep_busy(q, 1U << 14);
  for (u32 round = 0; round < 6; ++round) {
    if (round != 4) change_all(round);
    launch_read_all(round % 3 == 2 ? other : q, results.emplace_back(q, 300));
    expected.push_back(tabulate(300, read_all));
  }
  change_all(100);
  other.wait();
  for (u32 round = 0; round < 6; ++round) EXPECT_TRUE(compare(q.read(results[round]), expected[round])) << round;
}

TEST_P(Globals, AGraphKeepsTheValuesThatItWasRecordedWith) {
  buffer<u32> recorded(q, 300), later(q, 300);
  change_all(2);
  const std::vector<u32> expected = tabulate(300, read_all);
  const graph work(q, [&] { launch_read_all(q, recorded); });
  change_all(4);
  launch_read_all(q, later);
  work.replay();
  EXPECT_TRUE(compare(q.read(recorded), expected));
  EXPECT_TRUE(compare(q.read(later), tabulate(300, read_all)));
}

struct Squares {
  Squares() {
    for (u32 i = 0; i < 200; ++i) values[i] = i * i + static_cast<u32>(std::sqrt(i));
  }
  static const Squares& instance() {
    static const Squares only;
    return only;
  }
  u32 values[200] = {};
};

u32 filled_table[20];
int fills = 0, surprises = 0;

u32 checked(u32 value) {
  if (value > 5) throw std::domain_error("too large");
  return value;
}

u32 with_statics(u32 i, u32 path) {
  static const bool is_filled = (std::iota(std::begin(filled_table), std::end(filled_table), 7), ++fills != 0);
  if (path == 1) {
    static const int noticed = ++surprises;
    return noticed;
  }
  if (path == 2) {
    static const u32 never = checked(6);
    return never;
  }
  if (path == 3) {
    static const u32 first = i;
    return first;
  }
  static_cast<void>(is_filled);
  return i % 2 == 0 ? Squares::instance().values[i % 200] : filled_table[i % 20];
}

TEST_P(Globals, ALaunchInitialisesLocalStaticsWhereThatIsNoSurprise) {
  const auto run = [&](u32 path) { return tabulate_on_device(50, [path](u32 i) { return with_statics(i, path); }); };
  const std::vector<u32> got = run(0);
  EXPECT_EQ(fills, 1);
  EXPECT_TRUE(compare(got, tabulate(50, [](u32 i) { return with_statics(i, 0); })));
  EXPECT_TRUE(throws(errc::kernel_failed, {"noticed' has no value", "on the host first"}, [&] { run(1); }));
  EXPECT_EQ(surprises, 0);
  EXPECT_TRUE(throws(errc::kernel_failed, {"never' has no value", "threw"}, [&] { run(2); }));
  with_statics(42, 3);
  EXPECT_EQ(run(3), std::vector<u32>(50, 42));
}

u32 odd[] = {1, 3, 5, 7};
const u32 even[] = {2, 4, 6, 8};
std::span<const u32> source;
u32* destination = nullptr;

TEST_P(Globals, PointersLeadToBuffersAndToOtherGlobals) {
  const buffer<u32> tens(q, std::vector<u32>{10, 20, 30, 40});
  buffer<u32> out(q, 1);
  const auto sum = [&] {
    q.for_each(1, [](std::size_t) {
      *destination = std::accumulate(source.begin(), source.end(), source.data() == even ? 1000U : 0U);
    });
    return q.read(out)[0];
  };
  destination = out.data();
  source = tens.span();
  EXPECT_EQ(sum(), 100U);
  source = odd;
  EXPECT_EQ(sum(), 16U);
  source = even;
  EXPECT_EQ(sum(), 1020U);
  const std::vector<u32> on_heap(4);
  source = on_heap;
  EXPECT_TRUE(throws(errc::invalid_argument, {"source' points to host memory"}, sum));
  source = tens.span();
  destination = odd;
  EXPECT_TRUE(throws(errc::invalid_argument, {"odd', which the kernel may write", "global_variable"}, sum));
}

// The section keeps the variables in order, with no gap.
#ifdef __APPLE__
#define SIDE_BY_SIDE [[gnu::section("__DATA,side_by_side")]]
#else
#define SIDE_BY_SIDE [[gnu::section("side_by_side")]]
#endif
SIDE_BY_SIDE u32 lower[4] = {1, 2, 3, 4};
SIDE_BY_SIDE u32 upper[4] = {50, 60, 70, 80};
const u32* between = nullptr;

TEST_P(Globals, APointerMayBeBothAnEndAndAStart) {
  // The compiler would fold a plain comparison to false.
  const void* volatile end_of_lower = std::end(lower);
  if (end_of_lower != upper) GTEST_SKIP() << "the compiler did not put the variables side by side";
  between = std::end(lower);
  lower[3] = 9;
  EXPECT_EQ(tabulate_on_device(2, [](u32 i) { return *(between - 1 - i) + 100 * static_cast<u32>(between - lower); }),
            (std::vector<u32>{409, 403}));
  between = upper;
  EXPECT_EQ(tabulate_on_device(2, [](u32 i) { return between[i] + (between == upper ? 1 : 0); }),
            (std::vector<u32>{51, 61}));
}

const char* names[] = {"one", "three", "seventeen"};
u32* const rows[] = {odd, filled_table};

TEST_P(Globals, TablesOfPointers) {
  if (!q.device().has(feature::stored_pointers)) GTEST_SKIP() << "the device cannot follow stored pointers";
  odd[2] = 9;
  EXPECT_TRUE(matches_host([](u32 i) { return names[i % 3][i % 4] + rows[i % 2][i % 3]; }));
  odd[2] = 5;
}

void complain(u32 i) {
  if (i % 3 == 0) errno = ERANGE;
}

TEST_P(Globals, AWriteThatOnlyMightReachAGlobalIsCheckedWhenItRuns) {
  const auto run = [&](u32 written) {
    return tabulate_on_device(6, [written](u32 i) {
      u32 own[2] = {i, 100};
      u32* places[4];
      for (u32 k = 0; k < 3; ++k) places[(k + written) % 4] = &own[k % 2];
      places[(3 + written) % 4] = &offset;
      errno = 0;
      complain(i);
      *places[written * 2 % 4] += *places[(3 + written) % 4];
      return own[0] + (errno == ERANGE ? 50 : 0);
    });
  };
  offset = 10;
  EXPECT_EQ(run(0), (std::vector<u32>{60, 11, 12, 63, 14, 15}));
  EXPECT_TRUE(throws(errc::kernel_failed, {"offset' was written", "global_variable"}, [&] { run(3); }));
}

struct {
  u32 is_address = 0;
  std::uint64_t word = 0x0007'ff80'7fff'1f6f;
} tagged;

TEST_P(Globals, ANumberThatCouldBeAnAddressStaysANumber) {
  const auto read = [](u32) {
    return tagged.is_address != 0 ? *reinterpret_cast<const u32*>(tagged.word) : static_cast<u32>(tagged.word);
  };
  EXPECT_EQ(tabulate_on_device(1, read)[0], 0x7fff'1f6fU);
}

}  // namespace
}  // namespace weft_test
