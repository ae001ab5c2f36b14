// weft::launch_fastest. Its disk cache has a test of its own, in tests/compiler/programs.
#include "fixture.hpp"

#include <cassert>
#include <cstdio>
#include <cstdlib>

namespace weft_test {
namespace {

using basis = tuning_choice::basis;

/// An empty WEFT_CACHE_DIR keeps earlier runs' winners away.
class TuningTest : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (const char* const folder = std::getenv("WEFT_CACHE_DIR")) folder_ = folder;
    setenv("WEFT_CACHE_DIR", "", 1);
    if (GetParam().target() == target::check) GTEST_SKIP() << "the checker takes the first that fits";
  }
  void TearDown() override {
    folder_ ? setenv("WEFT_CACHE_DIR", folder_->c_str(), 1) : unsetenv("WEFT_CACHE_DIR");
    DeviceTest::TearDown();
  }

 private:
  std::optional<std::string> folder_;
};

using Tuning = TuningTest;
WEFT_INSTANTIATE_TEST_SUITE(Tuning);

global_variable<u32> launches;

template <u32 Threads> void add_one(std::span<u32> items) {
  fixed_group_size<Threads>();
  if (global_id().x < items.size()) ++items[global_id().x];
  if (global_id().x == 0) ++*launches;
}

TEST_P(Tuning, TouchesTheCallersDataOnce) {
  buffer items = filled<u32>(1000, 5);
  const auto part = items.span().subspan(100, 800);
  const auto run = [&](std::size_t size) {
    return launch_fastest(q, {size}, candidate<add_one<16>>(threads(800), part),
                          candidate<add_one<32>>(threads(800), part));
  };
  const u32 before = q.read(launches.span(q))[0];
  const tuning_choice first = run(800), second = run(1024), third = run(1025);
  EXPECT_EQ(first.why, basis::timed);
  EXPECT_EQ(second.why, basis::remembered);
  EXPECT_EQ(second.index, first.index);
  EXPECT_EQ(third.why, basis::timed);
  EXPECT_TRUE(compare(q.read(items), tabulate(1000, [](u32 i) { return i >= 100 && i < 900 ? 8U : 5U; })));
  EXPECT_EQ(q.read(launches.span(q))[0], before + 3);
}

TEST_P(Tuning, DropsThoseThatDoNotFitOrFail) {
  buffer out = filled<u32>(1, 0);
  const auto kernel = [](u32* value, u32 number) {
    assert(number != 1);
    std::printf("candidate %u\n", number);
    *value += number;
  };
  const auto too_large = candidate({1, 1, limits().max_shared_bytes + 1}, kernel, out, 9);
  testing::internal::CaptureStdout();
  const tuning_choice choice =
      launch_fastest(q, {}, too_large, candidate({1, 1}, kernel, out, 1), candidate({1, 1}, kernel, out, 2));
  EXPECT_EQ(q.read(out)[0], 2U);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "candidate 2\n");
  EXPECT_EQ(choice.index, 2U);
  EXPECT_TRUE(throws(errc::invalid_argument, {"no candidate fits", "shared memory"},
                     [&] { launch_fastest(q, {}, too_large); }));

  // If all fail, the caller sees that as after any launch.
  EXPECT_EQ(launch_fastest(q, {}, candidate({1, 1}, kernel, out, 1), candidate({2, 1}, kernel, out, 1)).why,
            basis::first_that_fits);
  EXPECT_TRUE(throws(errc::kernel_failed, {"number != 1"}, [&] { q.wait(); }));
}

TEST_P(Tuning, DoesNotTryKernelsThatFollowStoredPointers) {
  if (!GetParam().has(feature::stored_pointers)) GTEST_SKIP() << "the device lacks stored_pointers";
  buffer counter = filled<u32>(1, 0);
  const buffer table(q, std::vector{counter.data()});
  const auto direct = [](u32* const* pointers) { ++*pointers[0]; };
  const auto staged = [](const u64* addresses) {
    auto& copy = shared<u64[2]>();
    copy[group::rank()] = addresses[0];
    group::barrier();
    ++*reinterpret_cast<u32*>(copy[group_id().x]);
  };
  const auto* const addresses = reinterpret_cast<const u64*>(table.data());
  EXPECT_EQ(launch_fastest(q, {}, candidate({1, 1}, direct, table), candidate({1, 1}, direct, table)).why,
            basis::first_that_fits);
  EXPECT_EQ(launch_fastest(q, {}, candidate({1, 1}, staged, addresses), candidate({1, 1}, staged, addresses)).why,
            basis::first_that_fits);
  EXPECT_EQ(q.read(counter)[0], 2U);
}

TEST_P(Tuning, CanBeTurnedOff) {
  buffer items = filled<u32>(40, 0);
  set_tuning(false);
  const tuning_choice choice =
      launch_fastest(q, {40}, candidate<add_one<16>>({2, 32}, items), candidate<add_one<32>>({2, 32}, items),
                     candidate<add_one<16>>({3, 16}, items));
  set_tuning(true);
  EXPECT_EQ(choice.index, 1U);
  EXPECT_EQ(choice.why, basis::first_that_fits);
  EXPECT_TRUE(compare(q.read(items), std::vector<u32>(40, 1)));
}

}  // namespace
}  // namespace weft_test
