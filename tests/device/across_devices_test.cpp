// All-reduce, broadcast and all-gather.
#include "fixture.hpp"

#include <weft/algorithms/across_devices.hpp>

#include <cassert>

namespace weft_test {
namespace {

class AcrossDevices : public DeviceTest {
 protected:
  /// Queues on this device, on another, and on the processor, in turn.
  std::vector<queue> mixed_queues(std::size_t count) const {
    const device kinds[] = {GetParam(), another_device().value_or(GetParam()), device("cpu")};
    std::vector<queue> queues{q};
    while (queues.size() < count) queues.emplace_back(kinds[queues.size() % 3]);
    return queues;
  }

  /// The contents arrive late, so that a call which does not wait for every queue reads too early.
  template <class T> static buffer<T> filled_late(const queue& own, const std::vector<T>& contents) {
    const buffer staged(own, contents);
    buffer<T> range(own, contents.size());
    keep_busy(own, 1U << 12);
    own.copy(staged, range);
    return range;
  }
};
WEFT_INSTANTIATE_TEST_SUITE(AcrossDevices);

/// The map `x * scale + offset`. Composing maps is associative, and not commutative.
struct Affine {
  u32 scale, offset;

  friend bool operator==(const Affine&, const Affine&) = default;
};

constexpr auto compose = [](Affine first, Affine second) {
  return Affine{first.scale * second.scale, first.offset * second.scale + second.offset};
};

TEST_P(AcrossDevices, AllReduceCombinesInTheOrderOfTheList) {
  for (const auto [count, size] : {std::array<u32, 2>{1, 5}, {2, 0}, {2, 1001}, {5, 3}, {4, 777}}) {
    const std::vector<queue> queues = mixed_queues(count);
    std::vector<Affine> expected(size, {1, 0});
    std::vector<buffer<Affine>> ranges;
    for (u32 rank = 0; rank < count; ++rank) {
      const auto maps = tabulate(size, [&](u32 i) { return Affine{scramble(i + rank) | 1, scramble(i * rank)}; });
      std::ranges::transform(expected, maps, expected.begin(), compose);
      ranges.push_back(filled_late(queues[rank], maps));
    }
    all_reduce(queues, ranges, compose);
    for (u32 rank = 0; rank < count; ++rank)
      EXPECT_TRUE(queues[rank].read(ranges[rank]) == expected) << rank << " of " << count << ", size " << size;
  }
}

TEST_P(AcrossDevices, BroadcastReachesEveryRangeBeforeTheRootChanges) {
  const std::vector<queue> queues = mixed_queues(5);
  for (const u32 root : {0, 3}) {
    std::vector<buffer<u32>> ranges;
    ranges.reserve(queues.size());
    for (u32 rank = 0; rank < queues.size(); ++rank)
      ranges.push_back(filled_late(queues[rank], random_words(999, rank)));
    broadcast(queues, ranges, root);
    queues[root].fill(ranges[root], 0U);
    for (u32 rank = 0; rank < queues.size(); ++rank)
      if (rank != root) EXPECT_TRUE(compare(queues[rank].read(ranges[rank]), random_words(999, root))) << rank;
  }
}

TEST_P(AcrossDevices, AllGatherWorksInPlaceAndOutOfPlace) {
  constexpr std::size_t size = 333;
  const std::vector<queue> queues = mixed_queues(3);
  const std::vector<u32> all = random_words(3 * size);
  std::vector<buffer<u32>> outputs, copies;
  std::vector<std::span<u32>> inputs;
  for (std::size_t rank = 0; rank < 3; ++rank) {
    outputs.push_back(
        filled_late(queues[rank], tabulate(all.size(), [&](u32 i) { return i / size == rank ? all[i] : 0; })));
    copies.emplace_back(queues[rank], all.size());
    inputs.push_back(outputs[rank].span().subspan(rank * size, size));
  }
  all_gather(queues, inputs, copies);
  all_gather(queues, inputs, outputs);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    EXPECT_TRUE(compare(queues[rank].read(copies[rank]), all));
    EXPECT_TRUE(compare(queues[rank].read(outputs[rank]), all));
  }
}

TEST_P(AcrossDevices, AFailureReachesEveryQueueThatGotItsData) {
  const std::vector<queue> queues = mixed_queues(2);
  buffer first(queues[0], random_words(10)), second(queues[1], random_words(10));
  q.for_each(1, [](std::size_t i) { assert(i != 0); });
  all_reduce({queues[0], queues[1]}, std::array{first.span(), second.span()});
  EXPECT_TRUE(throws(errc::kernel_failed, {"i != 0"}, [&] { queues[1].wait(); }));
  EXPECT_TRUE(throws(errc::kernel_failed, {"i != 0"}, [&] { q.wait(); }));
}

TEST_P(AcrossDevices, RefuseBadRangesBeforeWriting) {
  const std::vector<u32> contents = random_words(12);
  buffer data(q, contents);
  const std::array queues{q, queue(q.device())};
  const std::span<u32> all = data;
  const auto refuses = [&](const std::string& why, const auto& call) {
    return throws(errc::invalid_argument, {why}, call);
  };
  EXPECT_TRUE(refuses("there are 2 queues, but 1 ranges", [&] { all_reduce(queues, std::array{all}); }));
  EXPECT_TRUE(refuses("the size of range 1 is 5", [&] { all_reduce(queues, std::array{all.first(6), all.last(5)}); }));
  EXPECT_TRUE(refuses("ranges 0 and 1 overlap", [&] { all_reduce(queues, std::array{all.first(7), all.last(7)}); }));
  EXPECT_TRUE(refuses("the root is 2", [&] { broadcast(queues, std::array{all.first(6), all.last(6)}, 2); }));
  const std::array outputs{all.first(4), all.last(4)};
  EXPECT_TRUE(
      refuses("the inputs have 2 in all", [&] { all_gather(queues, std::array{all.first(1), all.last(1)}, outputs); }));
  EXPECT_TRUE(refuses("input 0 and output 1 overlap",
                      [&] { all_gather(queues, std::array{all.last(2), all.last(2)}, outputs); }));
  if (const std::optional<device> other = another_device())
    EXPECT_TRUE(refuses("range 1 points", [&] { all_reduce({q, queue(*other)}, outputs); }));
  EXPECT_TRUE(compare(q.read(data), contents));
}

}  // namespace
}  // namespace weft_test
