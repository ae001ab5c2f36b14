// Types whose copy constructor or destructor is written out, but that only copy, as elements, arguments and captures.
#include "fixture.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(WrittenCopies);

// NOLINTBEGIN(modernize-use-equals-default): writing them out is the point
struct Point {
  Point(u32 x, bool is_set) : x(x), is_set(is_set) {}
  Point(const Point& other) : x(other.x), is_set(other.is_set), low(other.low), high(other.high) {}
  ~Point() {}
  u32 x;
  bool is_set;
  int low : 3 = 0, high : 4 = 0;
};

struct Row {
  Row() = default;
  Row(const Row& other) { *this = other; }
  Row& operator=(const Row& other) {
    if (this != &other)
      for (u32 i = 0; i < 100; ++i) items[i] = other.items[i];
    return *this;
  }
  u32 items[100] = {};
};
// NOLINTEND(modernize-use-equals-default)

/// Its copies differ in a way that does not matter, which only its author knows.
struct Counted {
  Counted() = default;
  Counted(const Counted& other) : value(other.value), generation(other.generation + 1) {}
  u32 value = 7, generation = 0;
};

}  // namespace
}  // namespace weft_test

template <> inline constexpr bool weft::copyable_as_bytes<weft_test::Counted> = true;
static_assert(weft::copyable_as_bytes<weft_test::Counted>);

namespace weft_test {
namespace {

TEST_P(WrittenCopies, AreElementsArgumentsAndCaptures) {
  Row row;
  row.items[99] = 20;
  const std::tuple<Point, std::optional<Point>, Counted> captured{Point(300, true), Point(4000, false), {}};
  buffer<Point> points(q, std::vector{Point(1, true), Point(2, false)});
  q.launch(
      threads(2, 2),
      [captured](Point* all, const Row& given) {
        const auto& [first, second, third] = captured;
        Point& own = all[local_id().x];
        own.x += given.items[99] + first.x + (own.is_set ? second->x : third.value);
      },
      points, row);
  const std::vector<Point> got = q.read(points);
  EXPECT_EQ(got[0].x, 4321U);
  EXPECT_EQ(got[1].x, 329U);
}

}  // namespace
}  // namespace weft_test
