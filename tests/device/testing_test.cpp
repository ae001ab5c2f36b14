// <weft/testing.hpp> itself: that it fails when it should, and says why.
#include "fixture.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <sstream>

namespace weft_test {
namespace {

testing::AssertionResult has_in_order(const std::string& text, std::initializer_list<const char*> parts) {
  std::size_t at = 0;
  for (const char* part : parts) at = text.find(part, at);
  return testing::AssertionResult(at != std::string::npos) << text;
}

SUITE_ON_EVERY_DEVICE(Testing);

TEST(TestingOnTheHost, MeasuresErrorsInUlps) {
  EXPECT_EQ(test::ulp_error(1 + 0x3p-23F, 1.F), 3);
  EXPECT_EQ(test::ulp_error(1.F, 1 + 0x1p-25), 0.25);
  EXPECT_EQ(test::ulp_error(0x1p-148F, -0.0), 2);
  EXPECT_EQ(test::ulp_error(half(1.5F), 1.0), 512);
  EXPECT_EQ(test::ulp_error(INFINITY, 1e300), 0);
  EXPECT_EQ(test::ulp_error(NAN, -NAN), 0);
  EXPECT_EQ(test::ulp_error(NAN, 1.F), HUGE_VAL);
  EXPECT_EQ(test::ulp_error(1.F, INFINITY), HUGE_VAL);
}

TEST(TestingOnTheHost, AppliesEachKindOfTolerance) {
  EXPECT_TRUE(test::is_close(0.1F, 0.1) && test::is_close(0.F, -0.F) && test::is_close(NAN, NAN));
  EXPECT_TRUE(test::is_close(1 + 0x2p-23F, 1.F, {.ulps = 2}) && !test::is_close(1 + 0x3p-23F, 1.F, {.ulps = 2}));
  EXPECT_TRUE(test::is_close(0.25, 0.0, {.absolute = 0.25}) && !test::is_close(0.25, 0.0, {.relative = 9}));
  EXPECT_TRUE(test::is_close(110.0, 100.0, {.relative = 0.11}) && !test::is_close(112.0, 100.0, {.relative = 0.11}));
  EXPECT_FALSE(test::is_close(NAN, 1.F, {.absolute = 1e30}) || test::is_close(1.F, INFINITY, {.relative = 1}));
  EXPECT_TRUE(test::is_close(std::complex(100.0, 1.0), std::complex(100.0, 0.0), {.relative = 0.02}));
  EXPECT_FALSE(test::is_close(std::pair(1, vec{1.F, 2.F}), std::pair(2, vec{1.F, 2.F}), {.absolute = 5}));
}

TEST(TestingOnTheHost, ReportsTheFirstDifferences) {
  std::vector<float> got(100, 1);
  EXPECT_EQ(compare(got, std::vector(99, 1.F)).message(), "there are 100 elements, not 99");
  got[3] = 1 + 0x4p-23F;
  EXPECT_EQ(compare(got, std::vector(100, 1.F)).message(),
            "1 of 100 differ:\n  element 3 is 1.00000048, not 1 (4 ULP)");
  const std::string many = compare(got, std::vector(100, 2.F)).message();
  EXPECT_TRUE(has_in_order(many, {"100 of 100", "element 0 ", "element 4 "}));
  EXPECT_FALSE(has_in_order(many, {"element 5 "}));
  const testing::AssertionResult seen =
      compare(std::vector{std::pair(u8{1}, std::byte{0xab})}, std::vector{std::pair(u8{2}, std::byte{})});
  EXPECT_FALSE(seen);
  EXPECT_TRUE(has_in_order(seen.message(), {"element 0 is (1, <bytes ab>), not (2, <bytes 00>)"}));
}

TEST(TestingOnTheHost, InputsDependOnTheSeedAloneAndHoldSpecialValues) {
  const auto values = test::generate(500, test::any<float>{}, 3);
  EXPECT_TRUE(compare(values, test::generate(500, test::any<float>{}, 3)));
  EXPECT_FALSE(compare(values, test::generate(500, test::any<float>{}, 4)));
  EXPECT_TRUE(std::ranges::any_of(values, [](float value) { return std::isnan(value); }));
  EXPECT_TRUE(std::ranges::count(values, -INFINITY) != 0 && std::ranges::count(values, 0) != 0);
}

TEST(TestingOnTheHost, RunsOnEveryDeviceAndShowsSkips) {
  const std::vector devices{device("cpu"), device("cpu"), device("cpu"), device("cpu")};
  std::ostringstream log;
  int turn = 0;
  const auto body = [&](const queue& q) {
    if (++turn == 1) throw test::skipped{"no reason"};
    if (turn == 2) q.for_each(1, [](std::size_t i) { assert(i != 0); });
    return compare(std::vector{turn}, std::vector{turn == 3 ? 0 : turn});
  };
  EXPECT_TRUE(has_in_order(test::on_every_device("t", body, devices, log).message(), {"i != 0", "is 3, not 0"}));
  EXPECT_TRUE(has_in_order(log.str(), {"SKIPPED t on cpu: no reason\nFAILED  t on cpu", "\nFAILED  t on cpu: 1 of 1",
                                       "\nPASSED  t on cpu\n"}));
  EXPECT_FALSE(test::on_every_device("t", [](const queue&) { throw test::skipped{}; }, devices, log));
}

TEST_P(Testing, FindsWhereADeviceDiffersFromTheHost) {
  const auto differs = [](int x, int y) { return x == 3 && y == 8 && !on(target::host) ? -1 : x + y; };
  EXPECT_TRUE(has_in_order(test::compare_with_host(q, differs, {}, test::between(0, 4), test::between(7, 9)).message(),
                           {"the result for (3, 8) is -1, not 11"}));
}

TEST_P(Testing, TimingPreparesEachCall) {
  buffer data = filled(1, 0U);
  u32 calls = 0;
  const auto work = [&] {
    ++calls;
    q.for_each(1, [data = data.data()](std::size_t) { ++*data; });
  };
  const test::timing took = test::time(q, work, {.samples = 3, .warm_up = {}, .prepare = [&] { q.fill(data, 10); }});
  EXPECT_EQ(q.read(data)[0], 11U);
  EXPECT_EQ(calls, 5U);
  EXPECT_TRUE(took.least <= took.median && took.median <= took.most);
}

}  // namespace
}  // namespace weft_test
