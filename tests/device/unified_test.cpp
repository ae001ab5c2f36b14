// Standard containers in unified memory, whose pointers mean the same to the host and to kernels.
#include "fixture.hpp"

#include <weft/unified_resource.hpp>

#include <algorithm>
#include <list>
#include <map>
#include <numeric>

namespace weft_test {
namespace {

template <class T> using Vector = std::vector<T, unified_allocator<T>>;

class Unified : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || GetParam().has(feature::unified_memory)) return;
    EXPECT_TRUE(throws(errc::unsupported, {"unified_memory"}, [&] { Vector<u32>(1, q); }));
    GTEST_SKIP() << "the device lacks unified_memory";
  }

  void add_one(std::span<u32> words) const {
    q.for_each(words.size(), [words](std::size_t i) { ++words[i]; });
  }
};
WEFT_INSTANTIATE_TEST_SUITE(Unified);

TEST_P(Unified, KernelsWalkWhatTheHostBuilt) {
  if (!GetParam().has(feature::stored_pointers)) GTEST_SKIP() << "the device lacks stored_pointers";
  unified_resource memory(q);
  struct Row {
    std::pmr::vector<u32> vector;
    std::pmr::list<u32> list;
    std::pmr::map<u32, u32> map;
    u32 sum = 0;
  };
  std::pmr::vector<Row> rows(&memory);
  std::vector<u32> expected;
  for (u32 i = 0; i < 70; ++i) {
    Row& row = rows.emplace_back(
        Row{decltype(Row::vector)(&memory), decltype(Row::list)(&memory), decltype(Row::map)(&memory)});
    const std::vector<u32> words = random_words(i == 3 ? 9000 : i, i);
    row.vector.assign(words.begin(), words.end());
    row.list.assign(words.begin(), words.begin() + i);
    for (u32 key = 0; key < i; ++key) row.map[key] = words[key];
    expected.push_back(std::reduce(words.begin(), words.end()) + 3 * std::reduce(words.begin(), words.begin() + i) +
                       (i > 5 ? words[5] : 0));
  }
  // The ends of a list and a map are addresses in the row, so the kernel compares stored pointers with an argument.
  q.for_each(rows.size(), [rows = rows.data()](std::size_t i) {
    Row& row = rows[i];
    for (const u32 word : row.vector) row.sum += word;
    for (const u32 word : row.list) row.sum += 3 * word;
    if (const auto found = row.map.find(5); found != row.map.end()) row.sum += found->second;
  });
  q.wait();
  EXPECT_TRUE(compare(tabulate(rows.size(), [&](u32 i) { return rows[i].sum; }), expected));
}

TEST_P(Unified, TheHostFollowsWhatKernelsWrote) {
  Vector<u32> small(100, q), huge(3'000'000, q);
  Vector<u32*> pointers(100, q);
  q.for_each(pointers.size(), [small = small.data(), huge = huge.data(), out = pointers.data()](std::size_t i) {
    *(out[i] = i % 2 == 0 ? small + i : huge + i * 30'000) = static_cast<u32>(i);
  });
  q.wait();
  for (u32 i = 0; i < pointers.size(); ++i) {
    ASSERT_EQ(pointers[i], i % 2 == 0 ? &small[i] : &huge[i * std::size_t{30'000}]);
    EXPECT_EQ(*pointers[i], i);
  }
}

TEST_P(Unified, MixesWithBuffersInLaunchesCopiesAndFills) {
  for (const std::size_t count : {3, 5000, 40'000}) {
    const std::vector<u32> words = random_words(count);
    Vector<u32> shared(count, q), other(count, q);
    buffer<u32> local(q, words);
    q.copy(local, std::span(shared));
    q.fill(std::span(other), 2U);
    q.for_each(count, [a = shared.data(), b = other.data(), c = local.data()](std::size_t i) { c[i] = b[i] *= a[i]; });
    q.copy(std::span(other), std::span(shared));
    const std::vector<u32> expected = tabulate(count, [&](u32 i) { return 2 * words[i]; });
    EXPECT_TRUE(compare(q.read(local), expected));
    EXPECT_TRUE(std::ranges::equal(shared, expected));
  }
}

// So is any vector of a program whose heap is unified memory.
TEST_P(Unified, IsAHostRangeToOtherDevices) {
  const std::optional<device> other = another_device();
  if (!other) GTEST_SKIP() << "there is no other device";
  const std::vector<u32> words = random_words(3000);
  const Vector<u32> from(words.begin(), words.end(), q);
  Vector<u32> to(words.size(), q);
  const queue there(*other);
  const buffer between(there, std::span(from));
  there.copy(between, std::span(to));
  EXPECT_TRUE(std::ranges::equal(to, words));
}

TEST_P(Unified, AGraphMayBeOlderThanTheMemoryThatItReaches) {
  if (!GetParam().has(feature::stored_pointers)) GTEST_SKIP() << "the device lacks stored_pointers";
  buffer<u32> first = filled<u32>(1, 0);
  buffer<u32*> target = filled(1, first.data());
  const graph work(q, [&] { q.for_each(1, [target = target.data()](std::size_t) { ++**target; }); });
  for (int i = 0; i < 3; ++i, q.wait()) work.replay();
  Vector<u32> counter(1, q);
  q.fill(target, counter.data());
  for (int i = 0; i < 3; ++i, q.wait()) work.replay();
  EXPECT_EQ(counter[0], 3U);
}

TEST_P(Unified, FreedMemoryLastsForSubmittedWork) {
  buffer<u32> kept(q, 1000);
  keep_busy(q, 1 << 14);
  {
    const Vector<u32> sevens(1000, 7, q);
    q.for_each(1000, [from = sevens.data(), to = kept.data()](std::size_t i) { to[i] = from[i]; });
  }
  const Vector<u32> eights(1000, 8, q);
  GetParam().trim();
  EXPECT_TRUE(compare(q.read(kept), std::vector<u32>(1000, 7)));
}

TEST_P(Unified, ALaunchKnowsEachBlocksBounds) {
  for (const std::size_t count : {4, 8192, 16'384}) {
    Vector<u32> words(count, q), neighbour(count, q);
    q.for_each(count, [end = words.data() + count](std::size_t i) { end[-1 - static_cast<i64>(i)] = 1; });
    add_one(words);
    EXPECT_TRUE(throws(errc::invalid_argument, {"past the end"}, [&] { add_one({words.data(), count + 1}); }));
    q.wait();
    EXPECT_EQ(std::ranges::count(words, 2), count);

    const std::span<u32> stale = neighbour;
    neighbour = Vector<u32>(q);
    EXPECT_TRUE(
        throws(GetParam().target() == target::check ? errc::kernel_failed : errc::invalid_argument, {"destroyed"}, [&] {
          add_one(stale);
          q.wait();
        }));
  }
}

TEST_P(Unified, TheCheckerSeesAnAccessPastABlock) {
  if (GetParam().target() != target::check) GTEST_SKIP() << "only check looks at each access";
  Vector<u32> words(5, q);
  q.for_each(6, [words = words.data()](std::size_t i) { words[i] = 1; });
  EXPECT_TRUE(
      throws(errc::kernel_failed, {"out of bounds", "byte 20 of a block of unified memory"}, [&] { q.wait(); }));
}

TEST_P(Unified, HasRoomForManyLargeArrays) {
  unified_allocator<u32> allocator(q);
  constexpr std::size_t count = 2'100'000;
  if (GetParam().target() != target::metal) SKIP_UNLESS_FULL("it takes more than a gigabyte");
  const std::vector<u32*> arrays = tabulate(130, [&](u32) { return allocator.allocate(count); });
  for (u32* array : arrays) add_one({&(array[count - 1] = 4), 1});
  q.wait();
  for (u32* array : arrays) {
    EXPECT_EQ(array[count - 1], 5U);
    allocator.deallocate(array, count);
  }
  GetParam().trim();
}

TEST_P(Unified, RefusesWhatItCannotAllocate) {
  unified_resource memory(q);
  EXPECT_TRUE(throws(errc::out_of_memory, {"unified memory"}, [&] { return memory.allocate(std::size_t{1} << 50); }));
  EXPECT_TRUE(
      throws(errc::invalid_argument, {"overflows"}, [&] { return unified_allocator<u32>(q).allocate(SIZE_MAX); }));
  EXPECT_EQ(memory, unified_resource(q));
  EXPECT_TRUE(still_works(q));
}

}  // namespace
}  // namespace weft_test
