// Copies of strided views, and copies between devices.
#include "fixture.hpp"

#include <algorithm>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(FarCopies);

using Volume = strided_view<u16, 3>;

/// A random part of a random arrangement of `elements`.
Volume part_of(std::span<u16> elements, const Volume::extents_type& extents, u32 seed) {
  auto draw = [n = seed * 16](u32 count) mutable { return scramble(n++) % count; };
  std::array<int, 3> order{2, 1, 0};
  if (draw(4) == 0) std::swap(order[0], order[1 + draw(2)]);
  Volume::strides_type strides{};
  std::ptrdiff_t stride = draw(5) == 0 ? 2 : 1;
  for (const int d : order)
    stride = (strides[d] = stride) * static_cast<std::ptrdiff_t>(extents[d]) + draw(2) * draw(9);
  return {elements.data() + draw(7), extents, strides};
}

/// Elements on a queue's device or, without one, on the host.
struct Side {
  Side(const queue* owner, u32 seed)
      : owner(owner), host(tabulate(4096, [&](u32 i) -> u16 { return scramble(seed + i); })) {
    if (owner != nullptr) device = buffer(*owner, host);
  }

  std::span<u16> elements() { return owner != nullptr ? device.span() : std::span(host); }
  std::vector<u16> read() const { return owner != nullptr ? owner->read(device) : host; }

  const queue* owner;
  std::vector<u16> host;
  buffer<u16> device;
};

void check_views(const queue& q, const queue* reader, const queue* writer, u32 rounds) {
  for (u32 seed = 0; seed < rounds; ++seed) {
    const Volume::extents_type extents{1 + scramble(seed) % 4, 1 + scramble(seed + 100) % 7,
                                       1 + scramble(seed + 200) % 19};
    Side from(reader, seed), to(writer, ~seed);
    std::vector<u16> expected = to.host;
    const Volume source = part_of(from.host, extents, 2 * seed), target = part_of(expected, extents, 2 * seed + 1);
    for (std::size_t i = 0; i < source.size(); ++i) {
      const std::size_t x = i % extents[2], y = i / extents[2] % extents[1], z = i / extents[2] / extents[1];
      target(z, y, x) = source(z, y, x);
    }
    q.copy_async(part_of(from.elements(), extents, 2 * seed), part_of(to.elements(), extents, 2 * seed + 1));
    q.wait();
    ASSERT_TRUE(compare(to.read(), expected)) << "seed " << seed;
  }
}

TEST_P(FarCopies, ViewsGoInEveryDirection) {
  for (const queue* reader : {&std::as_const(q), static_cast<const queue*>(nullptr)})
    for (const queue* writer : {&std::as_const(q), static_cast<const queue*>(nullptr)})
      check_views(q, reader, writer, 24);
}

TEST_P(FarCopies, ManyRowsGoToPinnedMemory) {
  constexpr std::size_t rows = 3000, columns = 200;
  const std::vector<u32> words = random_words(rows * columns);
  const buffer matrix(q, words);
  pinned_buffer<u32> part(q, rows * 150);
  q.copy(view(matrix, rows, columns).slice(1, 50, 150), view(part, rows, 150));
  EXPECT_TRUE(
      std::ranges::equal(part, tabulate(rows * 150, [&](u32 i) { return words[i / 150 * columns + 50 + i % 150]; })));
}

TEST_P(FarCopies, ViewsMayInterleaveButNotOverlap) {
  buffer cells(q, tabulate(60, [](u32 i) { return i; }));
  const view matrix(cells, 6, 10);
  const auto refused = [&](const char* why, const auto& from, const auto& to) {
    return throws(errc::invalid_argument, {why}, [&] { q.copy(from, to); });
  };
  EXPECT_TRUE(refused("overlap", matrix.slice(1, 0, 3), matrix.slice(1, 2, 3)));
  EXPECT_TRUE(refused("extents must be equal", matrix.slice(1, 0, 3), matrix.slice(1, 5, 4)));
  EXPECT_TRUE(refused("negative stride", matrix.slice(0, 0, 3).every(1, -1), matrix.slice(0, 3, 3)));
  EXPECT_TRUE(refused("overlap", matrix.slice(0, 0, 2), view<u32, 2>(cells.data() + 30, {2, 10}, {5, 1})));
  EXPECT_TRUE(refused("past the end", matrix.slice(0, 0, 2), view<u32, 2>(cells.data() + 45, {2, 10}, {10, 1})));
  q.copy(matrix, matrix);
  q.copy(matrix.slice(0, 0, 0), matrix.slice(0, 1, 0));
  q.copy(matrix.slice(1, 0, 3), matrix.slice(1, 3, 3));
  EXPECT_TRUE(compare(q.read(cells), tabulate(60, [](u32 i) { return i % 10 >= 3 && i % 10 < 6 ? i - 3 : i; })));
}

TEST_P(FarCopies, GoBetweenAnyTwoDevices) {
  if (!another_device()) GTEST_SKIP() << "it needs a second device";
  const std::vector<u32> words = random_words(2'300'001);
  for (const device& other : devices()) {
    if (other == GetParam()) continue;
    SCOPED_TRACE(other.name());
    const queue there(other);
    buffer<u32> here(q, words.size()), far(there, words.size()), back(q, words.size());
    keep_busy(q, 1 << 14);
    q.copy_async(words, here);
    q.copy(here, far);
    q.copy(far, back);
    const event copied = q.record();
    far = {};
    // Its memory must not be reused before the copy has read it.
    buffer<u32> reuse(there, words.size());
    there.fill(reuse, 0U);
    EXPECT_TRUE(compare(q.read(back), words));
    there.wait(copied);
    there.copy(back, reuse);
    there.wait();
    EXPECT_TRUE(compare(q.read(reuse), words));
    check_views(q, &q, &there, 3);
    check_views(q, &there, &q, 3);
    check_views(q, &there, &there, 2);
    check_views(q, nullptr, &there, 2);
  }
}

// Some drivers hold a lock through calls that wait for their queues, which here wait for another back end's.
TEST_P(FarCopies, BlockingCallsEndWhileDevicesWaitForEachOther) {
  if (!another_device()) GTEST_SKIP() << "it needs a second device";
  for (const device& other : devices()) {
    if (other == GetParam()) continue;
    SCOPED_TRACE(other.name());
    const queue there(other);
    buffer<u32> far(there, 100'000);
    std::vector<u32> landed(far.size());
    const std::function<void()> calls[] = {
        [&] { there.copy_async(far, landed); },
        [&] { other.trim(); },
        [&] { pinned_buffer<u32>(there, 1 << 22).size(); },
        [&] { const page_lock lock(there, landed); },
        [&] { queue(other).wait(); },
        [&] { there.for_each(1, [first = far.data()](std::size_t) { first[0] = first[1]; }); }};
    u32 turn = 0;
    for (const auto& call : calls) {
      buffer<u32>(there, 1 << 23).size();  // Leaves something to trim.
      there.wait();
      there.fill(far, ++turn);
      for (int round = 0; round < 3; ++round) {
        q.wait(there.record());
        keep_busy(q, 1 << 14);
        there.wait(q.record());
      }
      call();
      EXPECT_TRUE(compare(there.read(far), std::vector(far.size(), turn)));
    }
    EXPECT_TRUE(compare(landed, std::vector(far.size(), 1U)));
  }
}

}  // namespace
}  // namespace weft_test
