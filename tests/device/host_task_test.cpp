// Functions that run on the host in a queue's order, and queues' priorities.
#include "fixture.hpp"

#include <cassert>
#include <future>
#include <memory>
#include <numeric>
#include <thread>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(HostTasks);

void launch_failing_kernel(const queue& q) {
  q.for_each(1, [](std::size_t i) { assert(i != 0 && "the earlier kernel"); });
}

TEST_P(HostTasks, RunBetweenTheCommandsAroundThem) {
  buffer<u32> data = filled(1000, 1U);
  pinned_buffer<u32> host(q, data.size());
  keep_busy(q);
  for (u32 round = 0; round < 5; ++round) {
    q.for_each(data.size(), [data = data.data()](std::size_t i) { data[i] *= 3; });
    q.copy_async(data, host);
    q.host_task([values = host.span()] {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      for (u32& value : values) value += 1;
    });
    q.copy_async(host, data);
  }
  EXPECT_TRUE(compare(q.read(data), std::vector(data.size(), 364U)));
}

TEST_P(HostTasks, MayWritePageableMemoryThatALaterCopyReads) {
  std::vector<u32> host(5000);
  buffer<u32> data(q, host.size());
  q.host_task([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::iota(host.begin(), host.end(), 0U);
  });
  q.copy_async(host, data);
  EXPECT_TRUE(compare(q.read(data), tabulate(host.size(), [](u32 i) { return i; })));
}

TEST_P(HostTasks, HoldUpNeitherTheCallerNorAnotherQueuesTask) {
  const queue other(q.device());
  std::promise<void> go;
  q.host_task([went = go.get_future()] { went.wait(); });
  const event done = q.record();
  EXPECT_FALSE(done.ready());
  other.host_task([&] { go.set_value(); });
  done.wait();
}

TEST_P(HostTasks, KeepTheirOrderInGreatNumbersAndFromSeveralThreads) {
  constexpr u32 each = 700;
  std::vector<u32> seen[2];
  {
    const auto submit = [&](std::vector<u32>& own) {
      for (u32 i = 0; i < each; ++i) q.host_task([&own, i] { own.push_back(i); });
    };
    const std::jthread first(submit, std::ref(seen[0])), second(submit, std::ref(seen[1]));
  }
  q.wait();
  for (const std::vector<u32>& own : seen) EXPECT_TRUE(compare(own, tabulate(each, [](u32 i) { return i; })));
}

TEST_P(HostTasks, ThrowAtTheNextWaitAndCancelTheTasksBeforeIt) {
  bool has_run = false;
  q.host_task([] { throw std::runtime_error("the disk is full"); });
  q.host_task([&] { has_run = true; });
  EXPECT_TRUE(throws(errc::kernel_failed, {"a host task failed: the disk is full"}, [&] { q.wait(); }));
  EXPECT_FALSE(has_run);
  q.host_task([&] { has_run = true; });
  q.wait();
  EXPECT_TRUE(has_run);
}

TEST_P(HostTasks, MayThrowAnything) {
  q.host_task([] { throw 7; });
  EXPECT_TRUE(throws(errc::kernel_failed, {"not a std::exception"}, [&] { q.record().wait(); }));
}

TEST_P(HostTasks, AreDestroyedWithoutRunningAfterAKernelHasFailed) {
  std::promise<void> promise;
  std::future<void> result = promise.get_future();
  launch_failing_kernel(q);
  q.host_task([promise = std::move(promise)]() mutable { promise.set_value(); });
  EXPECT_THROW(result.get(), std::future_error);
  EXPECT_TRUE(throws(errc::kernel_failed, {"the earlier kernel"}, [&] { q.wait(); }));
}

TEST_P(HostTasks, DoNotRunAfterAFailureOnAQueueThatTheirsWaitedFor) {
  const queue other(q.device());
  launch_failing_kernel(other);
  q.wait(other.record());
  bool has_run = false;
  q.host_task([&] { has_run = true; });
  EXPECT_TRUE(throws(errc::kernel_failed, {"the earlier kernel"}, [&] { q.wait(); }));
  EXPECT_FALSE(has_run);
}

TEST_P(HostTasks, CannotWaitOrSubmit) {
  const event earlier = q.record();
  const std::function<void()> mistakes[] = {[&] { q.wait(); }, [&] { earlier.wait(); }, [&] { q.host_task([] {}); },
                                            [&] { keep_busy(q); }};
  for (const std::function<void()>& mistake : mistakes) {
    q.host_task(mistake);
    EXPECT_TRUE(throws(errc::kernel_failed, {"a host task cannot submit work"}, [&] { q.wait(); }));
  }
}

TEST_P(HostTasks, ReleaseWhatTheyOwnBeforeTheQueueGoesOn) {
  const std::uint64_t before = q.device().memory().buffers;
  q.host_task([data = buffer<u32>(q, 100), pinned = pinned_buffer<u32>(q, 100)] {});
  q.wait();
  EXPECT_EQ(q.device().memory().buffers, before);
}

TEST_P(HostTasks, MayHoldTheLastHandleOfTheirQueue) {
  std::promise<void> go, finished;
  std::future<void> has_finished = finished.get_future();
  {
    const queue own(q.device());
    own.host_task([own, went = go.get_future()] { went.wait(); });
    own.host_task([finished = std::move(finished)]() mutable { finished.set_value(); });
  }
  go.set_value();
  EXPECT_EQ(has_finished.wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

TEST_P(HostTasks, FinishBeforeTheirQueueIsDestroyed) {
  bool has_run = false;
  queue(q.device()).host_task([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    has_run = true;
  });
  EXPECT_TRUE(has_run);
}

TEST_P(HostTasks, CannotBeRecordedInAGraph) {
  const auto owned = std::make_shared<int>();
  EXPECT_TRUE(throws(errc::invalid_argument, {"cannot submit a host task while a graph"},
                     [&] { graph(q, [&] { q.host_task([owned] {}); }); }));
  EXPECT_EQ(owned.use_count(), 1);
}

SUITE_ON_EVERY_DEVICE(Priorities);

TEST_P(Priorities, ChangeNoResultAndBreakNoOrder) {
  const queue low(q.device(), priority::low), high(q.device(), priority::high);
  buffer<u32> data(q, 1 << 16);
  keep_busy(low);
  low.fill(data, 5U);
  high.wait(low.record());
  const graph step(high, [&] {
    for (int i = 0; i < 2; ++i) high.for_each(data.size(), [data = data.data()](std::size_t j) { data[j] += j; });
  });
  step.replay();
  q.wait(high.record());
  EXPECT_TRUE(compare(q.read(data), tabulate(data.size(), [](u32 i) { return 5 + 2 * i; })));
}

}  // namespace
}  // namespace weft_test
