// What the device tests share. A test may assume nothing about its device that it has not asked.
#pragma once

#include <weft/testing/gtest.hpp>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

/// Declares a suite whose tests run once on each device, as `Suite.Test/cuda_0`.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define SUITE_ON_EVERY_DEVICE(Suite) \
  using Suite = DeviceTest;          \
  WEFT_INSTANTIATE_TEST_SUITE(Suite)
// NOLINTEND(bugprone-macro-parentheses)

#define SKIP_ON_CHECK(reason) \
  if (q.device().target() == weft::target::check) GTEST_SKIP() << (reason)

#define SKIP_WITHOUT_FENCES()                                                   \
  if (q.device().target() == weft::target::metal && q.device().version() < 320) \
  GTEST_SKIP() << "fences take Metal "                                          \
                  "3.2"

#define SKIP_UNLESS_FULL(cost) \
  if (!full_tests_wanted()) GTEST_SKIP() << (cost) << "; set WEFT_FULL_TESTS=1 to run it"

namespace weft_test {

// The tests stay outside namespace weft, whose functions a failure is never blamed on.
using namespace weft;
using test::compare, test::throws;

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

bool full_tests_wanted();
/// Whether Khronos's layer stands between Weft and the driver.
bool vulkan_validates();

/// A well-mixed function of `x`, for data that a kernel and the host can both make.
constexpr u32 scramble(u32 x) {
  x = (x + 0x9e3779b9U) * 0x85ebca6bU;
  x = (x ^ x >> 15) * 0xc2b2ae35U;
  return x ^ x >> 13;
}

constexpr u64 scramble_wide(u32 x) { return u64{scramble(x)} << 32 | scramble(~x); }

std::vector<u32> random_words(std::size_t count, u32 seed = 1);

template <class Function> auto tabulate(std::size_t count, const Function& function) {
  std::vector<decltype(function(u32{}))> values;
  values.reserve(count);
  for (u32 i = 0; i < count; ++i) values.push_back(function(i));
  return values;
}

/// Delays what follows on the queue, so that work which fails to wait for it overtakes it.
void keep_busy(const queue& q, u32 turns = 1U << 21);

/// Whether the queue still allocates, fills, launches and reads, with no failure left over.
testing::AssertionResult still_works(const queue& q);

class DeviceTest : public test::fixture {
 protected:
  void SetUp() override;

  const device_limits& limits() const { return GetParam().limits(); }
  std::optional<device> another_device() const;
  /// Whether this is a driver that runs on the processor, as lavapipe and PoCL do.
  bool is_software_driver() const;

  bool can_launch(extent group_size) const;
  /// Those of some awkward shapes that the device can launch, with at most `max_threads`.
  std::vector<extent> group_shapes(u32 max_threads = 1024) const;

  template <class T> buffer<T> filled(std::size_t count, const T& value) const {
    buffer<T> result(q, count);
    q.fill(result, value);
    return result;
  }

  template <class Function> auto tabulate_on_device(std::size_t count, const Function& function) const {
    buffer<decltype(function(u32{}))> values(q, count);
    q.for_each(count, [out = values.data(), function](std::size_t i) { out[i] = function(static_cast<u32>(i)); });
    return q.read(values);
  }

  /// Whether `function(i)` is the same in a kernel as on the host.
  template <class Function> test::result matches_host(const Function& function, u32 count = 300) const {
    return compare(tabulate_on_device(count, function), tabulate(count, function));
  }
};

constexpr u32 volume(extent shape) { return shape.x * shape.y * shape.z; }
std::string describe(extent shape);

}  // namespace weft_test
