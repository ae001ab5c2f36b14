// GoogleTest suites whose tests run once on each device.
//
//     WEFT_TEST_SUITE(Blur);
//     TEST_P(Blur, KeepsAFlatImage) {
//       WEFT_SKIP_WITHOUT(fp64);
//       ...
//       EXPECT_TRUE(weft::test::compare(q, image, expected, {.ulps = 2}));
//     }
#pragma once

#include <weft/testing.hpp>

#include <gtest/gtest.h>

#include <cctype>
#include <string>

/// Instantiates a suite whose fixture is derived from `weft::test::fixture`, as `Suite.Test/cuda_0`.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define WEFT_INSTANTIATE_TEST_SUITE(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(::weft::test::devices()), ::weft::test::name_of_instance)

/// Declares and instantiates a suite whose fixture is `weft::test::fixture` itself.
#define WEFT_TEST_SUITE(Suite)         \
  using Suite = ::weft::test::fixture; \
  WEFT_INSTANTIATE_TEST_SUITE(Suite)
// NOLINTEND(bugprone-macro-parentheses)

/// Skips the test if the device of `q` lacks a feature, which is given by its name in `weft::feature`.
#define WEFT_SKIP_WITHOUT(needed)               \
  if (!q.device().has(::weft::feature::needed)) \
  GTEST_SKIP() << ::weft::test::why_not(q.device(), ::weft::feature::needed)

namespace weft {

/// Lets GoogleTest print a device by its name.
inline void PrintTo(const device& printed, std::ostream* out) { *out << printed.name(); }

namespace test {

/// A GoogleTest fixture that gives each test a queue on one device. It skips a device that the tests were not built
/// for. A kernel's failure fails the test, even if the test did not wait for it.
class fixture : public ::testing::TestWithParam<device> {
 protected:
  /// Skips the test if it was not built for the device's target.
  void SetUp() override {
    if (const std::string reason = why_not<probe>(GetParam()); !reason.empty()) GTEST_SKIP() << reason;
  }
  /// Waits for the queue, so that a kernel's failure fails the test.
  void TearDown() override { q.wait(); }

  /// A new queue on the device that the test runs on.
  queue q{GetParam()};

 private:
  struct probe {
    void operator()() const {}
  };
};

/// Returns a device's name in the form that GoogleTest allows in a test's name, such as "cuda_0".
inline std::string name_of_instance(const ::testing::TestParamInfo<device>& instance) {
  std::string name = instance.param.name();
  for (char& letter : name)
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  return name;
}

}  // namespace test
}  // namespace weft
