// Constant, global and shared variables at program scope.
#include "fixture.hpp"

#include <array>
#include <functional>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Variables);

struct Settings {
  u8 tag;
  float gain;
};

constant_variable<Settings> settings = {{7, 0.5F}};
constant_variable<u32[5]> table;
global_variable<u32> counter, first = 1, second = 2;
const global_variable<std::array<u8, 3>> bytes = {{1, 2, 3}};
shared_variable<u32[64]> stage;
shared_variable<u32> total;

TEST_P(Variables, StartWithTheirInitialValues) {
  EXPECT_EQ(tabulate_on_device(1, [](u32) { return settings->tag * settings->gain + bytes[2]; })[0], 6.5F);
  EXPECT_EQ(bytes.read(q), (std::array<u8, 3>{1, 2, 3}));
}

TEST_P(Variables, KernelsSeeWhatTheHostWroteBeforeThem) {
  const auto look_up = [&] { return tabulate_on_device(5, [](u32 i) { return table[4 - i]; }); };
  table.write(q, {1, 2, 3, 4, 5});
  EXPECT_EQ(look_up(), (std::vector<u32>{5, 4, 3, 2, 1}));
  table.write(q, std::vector<u32>{6, 7, 8, 9, 10});
  q.fill(table.span(q).first(2), 0);
  EXPECT_EQ(look_up(), (std::vector<u32>{10, 9, 8, 0, 0}));
  EXPECT_TRUE(throws(errc::invalid_argument, {"sizes must be equal"}, [&] { table.write(q, std::vector<u32>(6)); }));
}

void count(global_variable<u32>& which) { atomic_add(*which, 1); }

TEST_P(Variables, KeepTheirValuesAcrossKernelsAndQueues) {
  counter.write(q, 10);
  q.for_each(100, [](std::size_t) { count(counter); });
  q.for_each(1, [factor = u8{3}](std::size_t) { *counter *= factor; });
  const queue other(q.device());
  other.wait(q.record());
  EXPECT_EQ(counter.read(other), 330U);
}

template <global_variable<u32>& Which> void double_it() { *Which *= 2; }

TEST_P(Variables, EqualKernelsKeepTheirOwn) {
  first.write(q, 1);
  second.write(q, 100);
  q.launch<double_it<first>>(threads(1, 1));
  q.launch<double_it<second>>(threads(1, 1));
  q.for_each(5, [](std::size_t i) { count(i % 2 == 0 ? first : second); });
  EXPECT_EQ(std::pair(first.read(q), second.read(q)), std::pair(5U, 202U));
}

TEST_P(Variables, EachDeviceHasItsOwn) {
  const std::optional<device> other = another_device();
  if (!other) GTEST_SKIP() << "there is no second device";
  counter.write(q, 1);
  counter.write(queue(*other), 2);
  EXPECT_EQ(counter.read(q), 1U);
}

u32 mirrored() { return stage[63 - local_id().x]; }

TEST_P(Variables, SharedOnesAreTheSameInEveryFunction) {
  buffer<u32> out(q, 3 * 64);
  q.launch(threads(out.size(), 64), [out = out.data()] {
    stage[local_id().x] = global_id().x;
    if (local_id().x == 0) *total = 0;
    group::barrier();
    atomic_add(*total, group_id().x);
    group::barrier();
    out[global_id().x] = mirrored() + 1000 * *total;
  });
  EXPECT_TRUE(compare(q, out, tabulate(out.size(), [](u32 i) { return (i ^ 63) + i / 64 * 64'000; })));
}

TEST(VariablesOnTheHost, CannotBeFollowed) {
  EXPECT_TRUE(throws(errc::invalid_argument, {"called on the host"}, [] { return *counter; }));
}

}  // namespace
}  // namespace weft_test
