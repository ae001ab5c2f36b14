// A launch is refused if a span or view leaves its buffer, or if dynamic shared memory has no bytes.
#include "fixture.hpp"

#include <array>
#include <string_view>
#include <variant>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Ranges);
SUITE_ON_EVERY_DEVICE(NoSharedBytes);

test::result runs_past(const char* side, const std::function<void()>& launch) {
  return throws(errc::invalid_argument, {"runs past the", side, "of its buffer"}, launch);
}

void set_last(std::span<int> target) {
  if (!target.empty()) target.back() = 9;
}

TEST_P(Ranges, ASpanEndsInsideItsBuffer) {
  buffer data = filled(1000, 1);
  const auto launch = [&](std::size_t first, std::size_t size) {
    q.launch<set_last>(threads(1, 1), std::span(data.data() + first, size));
  };
  EXPECT_TRUE(throws(errc::invalid_argument, {"covers 4004 bytes", "has 4000"}, [&] { launch(0, 1001); }));
  EXPECT_TRUE(runs_past("end", [&] { launch(990, 11); }));
  EXPECT_TRUE(runs_past("end", [&] { launch(0, SIZE_MAX / 4 + 2); }));
  launch(1000, 0);
  launch(990, 10);
  EXPECT_TRUE(compare(q.read(data), tabulate(1000, [](u32 i) { return i == 999 ? 9 : 1; })));
}

struct Nested {
  void operator()(std::size_t i) const {
    int sum = fixed[i] + parts[i][0] + text[i];
    if (maybe) sum += (*maybe)[i];
    if (const auto* const span = std::get_if<1>(&either)) sum += (*span)[i];
    out[i] = sum;
  }

  int* out;
  std::span<const int, 4> fixed;
  std::array<std::span<const int>, 2> parts;
  std::string_view text;
  std::optional<std::span<const int>> maybe;
  std::variant<std::array<u64, 2>, std::span<const int>> either;
};

TEST_P(Ranges, AreFoundInsideOtherTypes) {
  buffer ones = filled(4, 1), out = filled(2, 0);
  const buffer letters = filled(4, char{1});
  const std::span<const int> fits = ones, too_long(ones.data(), 5);
  const Nested sound = {out.data(), fits.first<4>(), {fits, fits}, {letters.data(), 4}, fits, fits};

  std::array<Nested, 5> faulty = {sound, sound, sound, sound, sound};
  faulty[0].fixed = too_long.last<4>();
  faulty[1].parts[1] = too_long;
  faulty[2].text = {letters.data(), 5};
  faulty[3].maybe = too_long;
  faulty[4].either = too_long;
  for (std::size_t i = 0; i < faulty.size(); ++i)
    EXPECT_TRUE(runs_past("end", [&] { q.for_each(2, faulty[i]); })) << "case " << i;
  const std::array on_host = {1, 1};
  faulty[4].either = on_host;
  EXPECT_TRUE(throws(errc::invalid_argument, {"host memory"}, [&] { q.for_each(2, faulty[4]); }));
  q.for_each(2, sound);
  EXPECT_TRUE(compare(q.read(out), std::vector{5, 5}));

  // The bytes of a span that is not there mean nothing.
  Nested without = faulty[3];
  without.maybe.reset();
  without.either = std::array<u64, 2>{reinterpret_cast<u64>(ones.data()), 5};
  q.for_each(2, without);
  EXPECT_TRUE(compare(q.read(out), std::vector{3, 3}));
}

void set_corner(strided_view<int, 2> image) { image(image.extent(0) - 1, image.extent(1) - 1) = 9; }

TEST_P(Ranges, AViewStaysInsideItsBuffer) {
  buffer data = filled(98, 1);
  const auto launch = [&](std::size_t first, std::size_t rows, std::ptrdiff_t pitch) {
    q.launch<set_corner>(threads(1, 1), strided_view<int, 2>(data.data() + first, {rows, 8}, {pitch, 1}));
  };
  EXPECT_TRUE(runs_past("end", [&] { launch(1, 10, 10); }));
  EXPECT_TRUE(runs_past("start", [&] { launch(89, 10, -10); }));
  launch(0, 10, 10);
  launch(90, 10, -10);
  launch(20, 1000, 0);
  EXPECT_TRUE(compare(q.read(data), tabulate(98, [](u32 i) { return i == 97 || i == 7 || i == 27 ? 9 : 1; })));
}

void rotate(int* data, u32 count, bool wanted) {
  if (!wanted) return;
  int* const stage = dynamic_shared<int>().data();
  for (u32 i = local_id().x; i < count; i += 4) stage[i] = data[i];
  group::barrier();
  for (u32 i = local_id().x; i < count; i += 4) data[i] = stage[(i + 1) % count];
}

TEST_P(NoSharedBytes, AreRefusedIfTheKernelWouldUseThem) {
  buffer data(q, std::vector{1, 2, 3, 4, 5});
  EXPECT_TRUE(throws(errc::invalid_argument, {"dynamic_shared", "shared_bytes"},
                     [&] { q.launch<rotate>(grid{1, 4}, data, 5U, true); }));
  q.launch<rotate>(grid{1, 4}, data, 5U, false);
  q.launch<rotate>(grid{1, 4}, data, 0U, true);
  q.launch<rotate>({.groups = 1, .group_size = 4, .shared_bytes = 20}, data, 5U, true);
  EXPECT_TRUE(compare(q.read(data), std::vector{2, 3, 4, 5, 1}));
}

TEST_P(NoSharedBytes, PassIfOnlyMemoryTellsWhetherTheyAreUsed) {
  buffer data(q, std::vector{1, 2, 0});
  q.launch(grid{1, 1}, [data = data.data()] {
    int length = 0;
    while (data[length] != 0) ++length;
    if (length == 0) atomic_add(*dynamic_shared<int>().data(), 1);
    data[0] = length;
  });
  EXPECT_EQ(q.read(data)[0], 2);
}

}  // namespace
}  // namespace weft_test
