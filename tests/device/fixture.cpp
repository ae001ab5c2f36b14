#include "fixture.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

namespace weft_test {
namespace {

bool is_on(const char* variable) {
  const char* const setting = std::getenv(variable);
  return setting != nullptr && *setting != '\0' && *setting != '0';
}

}  // namespace

bool full_tests_wanted() { return is_on("WEFT_FULL_TESTS"); }
bool vulkan_validates() { return is_on("WEFT_VULKAN_VALIDATION"); }

std::vector<u32> random_words(std::size_t count, u32 seed) {
  return tabulate(count, [seed](u32 i) { return scramble(scramble(seed) + i); });
}

void keep_busy(const queue& q, u32 turns) {
  buffer<u32> sink(q, 1);
  q.for_each(1, [sink = sink.data(), turns](std::size_t) {
    u32 state = 0;
    for (u32 turn = 0; turn < turns; ++turn) state = scramble(state);
    *sink = state;
  });
}

testing::AssertionResult still_works(const queue& q) {
  buffer<u32> data(q, 100);
  q.fill(data, 7U);
  q.for_each(data.size(), [data = data.span()](std::size_t i) { data[i] += i; });
  return compare(q.read(data), tabulate(100, [](u32 i) { return 7 + i; }));
}

void DeviceTest::SetUp() {
  fixture::SetUp();
  if (IsSkipped() || GetParam().target() != target::webgpu || !is_software_driver()) return;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  for (const char* name : {"InverseAndHyperbolicFunctionsOfDoubles/", "SpecialFunctionsOfCxx17/"})
    if (std::string_view(test.name()).starts_with(name))
      GTEST_SKIP() << "a software driver would take many minutes to compile this much double in software";
  constexpr std::string_view slow_suites[] = {"Attend",       "AttendWithScores",
                                              "CLibrary",     "Collectives",
                                              "ComplexMath",  "DoubleMath",
                                              "EigenLibrary", "Exchanges",
                                              "Fft",          "GemmRows",
                                              "Histogram",    "IndirectCalls",
                                              "Library",      "Miscompiles",
                                              "MoreMath",     "Normalisation",
                                              "Operators",    "Quantised",
                                              "Recursion",    "Scan",
                                              "Scopes",       "Sort",
                                              "Sparse",       "Tiles"};
  if (std::ranges::count(slow_suites, test.test_suite_name()) != 0)
    SKIP_UNLESS_FULL("a software driver takes long to compile this suite's WGSL");
}

std::optional<device> DeviceTest::another_device() const {
  for (const device& candidate : devices())
    if (candidate != GetParam()) return candidate;
  return std::nullopt;
}

bool DeviceTest::is_software_driver() const {
  const std::vector<device> all = devices();
  return std::ranges::find(all, GetParam()) > std::ranges::find(all, device("cpu"));
}

bool DeviceTest::can_launch(extent group_size) const {
  const auto& most = limits().max_group_size;
  return volume(group_size) <= limits().max_group_threads && group_size.x <= most[0] && group_size.y <= most[1] &&
         group_size.z <= most[2];
}

std::vector<extent> DeviceTest::group_shapes(u32 max_threads) const {
  std::vector<extent> shapes = {1, 2, 7, 16, 32, 33, 64, 100, 256, 1023, 1024, {5, 3, 2}, {1, 40}, {3, 7, 9}, {16, 16}};
  std::erase_if(shapes, [&](extent shape) { return volume(shape) > max_threads || !can_launch(shape); });
  return shapes;
}

std::string describe(extent shape) {
  return std::to_string(shape.x) + " x " + std::to_string(shape.y) + " x " + std::to_string(shape.z);
}

}  // namespace weft_test
