#include "runtime/memory/memory_pool.hpp"

#include "tests/runtime/mock_backend.hpp"

#include <random>

namespace weft::runtime {
namespace {

using Kind = Location::Kind;

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t capacity = 1024 * mebibyte;
constexpr std::size_t queue_count = 3;

class Pool : public testing::Test {
 protected:
  Pool() {
    for (std::size_t queue = 0; queue < queue_count; ++queue) {
      timelines[queue] = make_ref<Timeline>(std::make_unique<mock::Stream>(progress[queue]));
      pool.attach(timelines[queue]);
    }
  }

  /// Destroys a buffer, and spares it the quarantine.
  void release(Address buffer) {
    pool.deallocate(buffer);
    pool.end_quarantine();
  }

  void leave_only_queue_0() {
    pool.detach(*timelines[1]);
    pool.detach(*timelines[2]);
  }

  void submit(std::size_t queue) {
    timelines[queue]->submit([](backend::Stream& stream) { stream.launch({}); });
  }

  std::array<mock::Progress, queue_count> progress;
  std::array<Ref<Timeline>, queue_count> timelines;
  mock::Device device{capacity};
  MemoryPool pool{device, "mock:0", capacity};
};

TEST_F(Pool, LocatesEveryKindOfAddress) {
  const Address first = pool.allocate(256), second = pool.allocate(100);
  EXPECT_EQ(pool.locate(first - 1).kind, Kind::outside);
  EXPECT_EQ(pool.locate(first + 6).bytes_left, 250);
  EXPECT_EQ(pool.locate(first + 256).kind, Kind::buffer);
  EXPECT_EQ(pool.locate(first + 256).bytes_left, 0);
  EXPECT_EQ(pool.locate(first + 257).kind, Kind::past_buffer);
  EXPECT_EQ(pool.locate(first + MemoryPool::chunk_bytes).kind, Kind::outside);
  pool.deallocate(second);
  EXPECT_EQ(pool.locate(second).kind, Kind::destroyed);
}

TEST_F(Pool, TakesTheBestFitAndJoinsNeighbours) {
  const Address large = pool.allocate(5000), between = pool.allocate(1), small = pool.allocate(1000);
  pool.allocate(1);
  release(large);
  release(small);
  EXPECT_EQ(pool.allocate(900), small);
  release(small);
  release(between);
  EXPECT_EQ(pool.allocate(6200), large);
}

TEST_F(Pool, KeepsTheLatestDestroyedBuffersOutOfUse) {
  const Address stale = pool.allocate(1000);
  pool.deallocate(stale);
  for (std::size_t later = 1; later < MemoryPool::max_quarantined_blocks; ++later) pool.deallocate(pool.allocate(1000));
  const Address last = pool.allocate(1000);
  EXPECT_EQ(pool.locate(stale).kind, Kind::destroyed);
  pool.deallocate(last);
  EXPECT_EQ(pool.allocate(1000), stale);
}

TEST_F(Pool, TheQuarantineKeepsWithinItsBytes) {
  for (int round = 0; round < 100; ++round) pool.deallocate(pool.allocate(7 * mebibyte));
  EXPECT_EQ(device.peak(), MemoryPool::chunk_bytes);
}

TEST_F(Pool, ALargeBufferReusesTheChunkButNotTheAddress) {
  constexpr std::size_t bytes = 64 * mebibyte;
  Address stale = pool.allocate(bytes);
  const std::uint64_t one_chunk = device.used();
  for (int round = 0; round < 2000; ++round) {
    pool.deallocate(stale);
    const Address next = pool.allocate(bytes);
    ASSERT_TRUE(device.holds(next, bytes + 1));
    ASSERT_EQ(pool.locate(next).bytes_left, bytes);
    ASSERT_EQ(pool.hold(next + 5), next);
    pool.release_hold(next);
    ASSERT_LT(pool.locate(std::exchange(stale, next)).bytes_left, bytes);
  }
  EXPECT_EQ(device.peak(), one_chunk);
}

TEST_F(Pool, DeallocatingCallsNoBackEnd) {
  const Address huge = pool.allocate(capacity / 2);
  submit(0);
  submit(1);
  pool.deallocate(huge);
  EXPECT_GT(device.used(), capacity / 2);
  for (const mock::Progress& each : progress) EXPECT_EQ(each.fences + each.waits, 0);
}

TEST_F(Pool, AnOnlyQueueReusesAtOnceAndANewOneMustFollowIt) {
  leave_only_queue_0();
  const Address block = pool.allocate(1000);
  submit(0);
  release(block);
  EXPECT_EQ(pool.allocate(1000), block);
  EXPECT_EQ(progress[0].fences + progress[0].waits, 0);
  EXPECT_EQ(&*pool.attach(make_ref<Timeline>(std::make_unique<mock::Stream>(progress[1]))), &*timelines[0]);
  timelines[0]->finish();
  EXPECT_FALSE(pool.attach(make_ref<Timeline>(std::make_unique<mock::Stream>(progress[2]))));
}

TEST_F(Pool, ANewQueueEndsTheEarlyReuse) {
  leave_only_queue_0();
  const Address block = pool.allocate(1000);
  submit(0);
  release(block);
  EXPECT_FALSE(pool.attach(make_ref<Timeline>(std::make_unique<mock::Stream>(progress[1]))));
  EXPECT_NE(pool.allocate(1000), block);
}

TEST_F(Pool, AmongSeveralQueuesABlockWaitsForAll) {
  const Address block = pool.allocate(1000);
  submit(0);
  submit(1);
  release(block);
  EXPECT_NE(pool.allocate(1000), block);
  timelines[0]->finish();
  EXPECT_NE(pool.allocate(1000), block);
  timelines[1]->finish();
  EXPECT_EQ(pool.allocate(1000), block);
}

TEST_F(Pool, ADetachedQueueHoldsNothing) {
  const Address block = pool.allocate(1000);
  submit(1);
  submit(2);
  release(block);
  leave_only_queue_0();
  EXPECT_EQ(pool.allocate(1000), block);
}

TEST_F(Pool, StaysSmallThoughTheHostIsFarAheadOfTwoQueues) {
  for (const std::size_t bytes : {mebibyte, 16 * mebibyte}) {
    for (int round = 0; round < 1000; ++round) {
      const Address block = pool.allocate(bytes);
      submit(round % 2);
      pool.deallocate(block);
    }
    EXPECT_LE(device.peak(), 192 * mebibyte);
    for (const Ref<Timeline>& each : timelines) each->finish();
    pool.trim_to(0);
  }
}

TEST_F(Pool, QueuesThatAreNeverIdleDoNotStarveReuse) {
  for (int round = 0; round < 5000; ++round) {
    const Address block = pool.allocate(mebibyte);
    for (std::size_t queue = 0; queue < queue_count; ++queue) {
      submit(queue);
      progress[queue].finished = progress[queue].submitted - 1;
    }
    pool.deallocate(block);
  }
  EXPECT_LE(device.peak(), 4 * MemoryPool::chunk_bytes);
  EXPECT_EQ(progress[1].waits, 0);
  EXPECT_LT(progress[1].fences, 500);
}

TEST_F(Pool, ASmallBufferDoesNotPinALargeChunk) {
  pool.deallocate(pool.allocate(100 * mebibyte));
  pool.allocate(1);
  EXPECT_NO_THROW(pool.allocate(capacity - 2 * MemoryPool::chunk_bytes));
}

TEST_F(Pool, TrimmingKeepsTheLatestEighth) {
  std::vector<Address> blocks(20);
  for (Address& block : blocks) block = pool.allocate(40 * mebibyte);
  for (const Address block : blocks) pool.deallocate(block);
  pool.trim();
  EXPECT_LE(device.used(), capacity / 8);
  EXPECT_TRUE(device.holds(blocks.back(), 1));
}

TEST(LargePool, KeepsLittleMoreThanItsBuffersHaveEverHeld) {
  constexpr std::size_t plenty = std::size_t{1} << 40, largest = 192 * mebibyte;
  mock::Device device(plenty);
  MemoryPool pool(device, "mock:0", plenty);
  for (std::size_t bytes = 8 * mebibyte; bytes <= largest; bytes += 8 * mebibyte) {
    pool.deallocate(pool.allocate(bytes));
    EXPECT_LE(device.used(), 3 * bytes + 3 * MemoryPool::chunk_bytes);
  }
}

TEST_F(Pool, ExhaustionWaitsForDestroyedBuffers) {
  const Address block = pool.allocate(capacity / 4 * 3);
  submit(0);
  submit(1);
  pool.deallocate(block);
  EXPECT_NO_THROW(pool.allocate(capacity / 2));
  EXPECT_EQ(progress[0].finished, 1);
  EXPECT_EQ(progress[1].finished, 1);
}

TEST_F(Pool, UsesTheLastOfTheMemoryForSmallBuffers) {
  pool.allocate(capacity - 8 * mebibyte);
  EXPECT_NO_THROW(pool.allocate(mebibyte));
}

TEST_F(Pool, ExhaustionNamesTheSizesAndLeavesThePoolUsable) {
  const Address held = pool.allocate(capacity / 2);
  for (const std::size_t bytes : {capacity / 2, capacity, SIZE_MAX}) {
    try {
      pool.allocate(bytes);
      ADD_FAILURE() << "allocated " << bytes;
    } catch (const error& problem) {
      const std::string message = problem.what();
      EXPECT_EQ(problem.code(), errc::out_of_memory);
      EXPECT_NE(message.find(std::to_string(bytes) + " bytes on mock:0, which has " + std::to_string(capacity)),
                std::string::npos)
          << message;
    }
  }
  EXPECT_EQ(pool.locate(held).kind, Kind::buffer);
  EXPECT_NO_THROW(pool.allocate(capacity / 4));
}

/// Checks the pool against what each buffer is owed, under random use.
class RandomUse : public Pool, public testing::WithParamInterface<int> {
 protected:
  struct Destroyed {
    Address start, end;
    std::array<std::uint64_t, queue_count> submitted;
  };

  std::size_t below(std::size_t bound) { return random_() % bound; }

  bool busy(const Destroyed& old, std::size_t queue) const { return progress[queue].finished < old.submitted[queue]; }

  void create() {
    const std::size_t bytes = 1 + below(std::size_t{1} << below(25));
    const Address start = pool.allocate(bytes), end = start + bytes;
    ASSERT_EQ(start % detail::abi::buffer_alignment, 0);
    ASSERT_TRUE(device.holds(start, bytes + 1));
    ASSERT_EQ(pool.locate(start).bytes_left, bytes);
    for (const auto& [other_start, other_end] : live) ASSERT_TRUE(end < other_start || other_end < start);
    for (const Destroyed& old : destroyed_) {
      if (end <= old.start || old.end <= start) continue;
      for (std::size_t queue = 0; queue < queue_count; ++queue) ASSERT_FALSE(busy(old, queue));
    }
    live.emplace_back(start, end);
  }

  void destroy_one() {
    std::swap(live[below(live.size())], live.back());
    Destroyed old{live.back().first, live.back().second, {}};
    live.pop_back();
    for (std::size_t queue = 0; queue < queue_count; ++queue) old.submitted[queue] = progress[queue].submitted;
    destroyed_.push_back(old);
    pool.deallocate(old.start);
  }

  /// Also checks that memory in use was not given back to the device.
  void advance(std::size_t queue) {
    std::erase_if(destroyed_, [&](const Destroyed& old) { return !busy(old, 0) && !busy(old, 1) && !busy(old, 2); });
    for (const Destroyed& old : destroyed_) ASSERT_TRUE(device.holds(old.start, old.end - old.start));
    progress[queue].finished += below(progress[queue].submitted - progress[queue].finished + 1);
  }

  std::vector<std::pair<Address, Address>> live;

 private:
  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  std::vector<Destroyed> destroyed_;
};

TEST_P(RandomUse, NeverOverlapsReusesEarlyOrKeepsGrowing) {
  constexpr std::size_t max_live = 60;
  for (int step = 0; step < 40'000 && !HasFatalFailure(); ++step) {
    const std::size_t queue = below(queue_count);
    switch (below(4)) {
      case 0: submit(queue); break;
      case 1: advance(queue); break;
      default: below(max_live) < live.size() ? destroy_one() : create();
    }
  }
  // Several gigabytes have come and gone.
  EXPECT_LE(device.peak(), capacity / 2);
  for (const mock::Progress& each : progress) EXPECT_EQ(each.waits, 0);

  while (!live.empty()) destroy_one();
  EXPECT_NO_THROW(pool.allocate(capacity - mebibyte)) << "some chunk did not become empty";
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomUse, testing::Range(0, 8));

}  // namespace
}  // namespace weft::runtime
