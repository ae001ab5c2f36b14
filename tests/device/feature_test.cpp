// A kernel that needs a feature runs where the device has it, and is refused by name where it does not.
// The `features.*` entries of CMakeLists.txt run these again with features hidden.
#include "fixture.hpp"

#include <cstdlib>

namespace weft_test {
namespace {

class Features : public DeviceTest {
 protected:
  /// `body` takes a pointer to an element that holds `before`.
  template <class T, class Body> void expect_result_or_refusal(feature needed, T before, T after, Body body) {
    buffer<T> cell = filled(1, before);
    const auto run = [&] { q.for_each(1, [body, cell = cell.data()](std::size_t) { body(cell); }); };
    // The code for these four runs on all their devices, and so lists no needs.
    const target kind = GetParam().target();
    if (GetParam().has(needed) || kind == target::cpu || kind == target::cuda || kind == target::webgpu ||
        kind == target::check) {
      run();
      EXPECT_EQ(q.read(cell)[0], after);
    } else {
      EXPECT_TRUE(throws(errc::unsupported, {to_string(needed), GetParam().name(), "feature_test.cpp"}, run));
      EXPECT_EQ(q.read(cell)[0], before);
      EXPECT_TRUE(still_works(q));
    }
  }
};

WEFT_INSTANTIATE_TEST_SUITE(Features);

TEST_P(Features, ThatAreHiddenAreAbsent) {
  const char* const setting = std::getenv("WEFT_DISABLE_FEATURES");
  if (setting == nullptr) GTEST_SKIP() << "WEFT_DISABLE_FEATURES is not set";
  for (int i = 0; i < detail::feature_count; ++i) {
    const auto each = static_cast<feature>(i);
    EXPECT_FALSE(("," + std::string(setting) + ",").find(std::string(",") + to_string(each) + ",") !=
                     std::string::npos &&
                 GetParam().has(each))
        << to_string(each);
  }
}

TEST_P(Features, DoublesRunWithOrWithout) {
  buffer cell = filled(1, 1e300);
  q.for_each(1, [cell = cell.data()](std::size_t) { *cell *= 3; });
  EXPECT_EQ(q.read(cell)[0], 1e300 * 3);
}

TEST_P(Features, WideAtomics) {
  expect_result_or_refusal(feature::int64_atomics, u64{~0U}, u64{1} << 32,
                           [](u64* cell) { atomic_add(*cell, u64{1}); });
}

TEST_P(Features, NarrowAccesses) {
  expect_result_or_refusal(feature::narrow_storage, u8{200}, u8{88}, [](u8* cell) { *cell *= 3; });
}

}  // namespace
}  // namespace weft_test
