// Devices, queues and events as handles: across threads, as statics and after a fork.
#include "fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Devices);
SUITE_ON_EVERY_DEVICE(Queues);
SUITE_ON_EVERY_DEVICE(Events);
SUITE_ON_EVERY_DEVICE(Processes);

void add_one(const queue& q, std::span<u32> data) {
  q.for_each(data.size(), [data](std::size_t i) { ++data[i]; });
}

void on_threads(u32 count, const std::function<void(u32)>& work) {
  std::vector<std::thread> running;
  running.reserve(count);
  for (u32 i = 0; i < count; ++i) running.emplace_back(work, i);
  for (std::thread& thread : running) thread.join();
}

/// Whether `call` can return while the queue is busy. The work grows until it does, so no clock is needed.
bool returns_while_busy(const queue& q, const std::function<void(const event&)>& call) {
  for (u32 turns = 1U << 18; turns <= 1U << 28; turns *= 4) {
    keep_busy(q, turns);
    const event done = q.record();
    call(done);
    if (!done.ready()) return true;
  }
  return false;
}

class ScopedDefaultDevice {
 public:
  explicit ScopedDefaultDevice(const std::string& name) {
    if (const char* const old = std::getenv(variable)) old_ = old;
    setenv(variable, name.c_str(), 1);
  }
  ~ScopedDefaultDevice() { old_ ? setenv(variable, old_->c_str(), 1) : unsetenv(variable); }

 private:
  static constexpr const char* variable = "WEFT_DEVICE";
  std::optional<std::string> old_;
};

TEST(DeviceList, HasTheProcessorAndExplainsEveryAbsence) {
  const std::vector<device> all = devices();
  EXPECT_EQ(std::ranges::count(all, device("cpu")), 1);
  for (const target kind : {target::cpu, target::cuda, target::rocm, target::metal, target::vulkan, target::opencl,
                            target::webgpu, target::check}) {
    const std::string reason = why_absent(kind);
    if (reason.empty()) {
      EXPECT_EQ(device(to_string(kind)).target(), kind);
    } else {
      EXPECT_EQ(std::ranges::count(all, kind, &device::target), 0);
      EXPECT_TRUE(throws(errc::invalid_argument, {"absent", reason}, [&] { device{to_string(kind)}; }));
    }
  }
}

TEST(DeviceList, RefusesNamesOfNoDevice) {
  for (const std::string name : {"", "gpu", "cpu:", "cpu:x", "cpu:-1", "cpu:0:0", "cpu:99", "host"})
    EXPECT_TRUE(throws(errc::invalid_argument, {"'" + name + "'", "Devices here"}, [&] { device{name}; }));
}

TEST(DeviceList, TheDefaultIsTheBestUnlessOneIsNamed) {
  const ScopedDefaultDevice unnamed("");
  EXPECT_EQ(device(), devices().front());
  const ScopedDefaultDevice absent("cuda:99");
  EXPECT_TRUE(throws(errc::invalid_argument, {"cuda:99", "WEFT_DEVICE", "absent"}, [] { queue(); }));
}

TEST_P(Devices, AreFoundByName) {
  EXPECT_EQ(device(GetParam().name()), GetParam());
  EXPECT_TRUE(GetParam().name().starts_with(to_string(GetParam().target())));
  const ScopedDefaultDevice named(GetParam().name());
  EXPECT_EQ(queue().device(), GetParam());
}

TEST_P(Devices, DescribeThemselves) {
  EXPECT_NE(GetParam().model(), "");
  EXPECT_NE(GetParam().architecture(), "");
  EXPECT_GT(limits().memory_bytes, 0U);
  EXPECT_GT(limits().compute_units, 0U);
  EXPECT_TRUE(std::has_single_bit(limits().subgroup_size));
  EXPECT_LE(limits().subgroup_size, 64U);
  EXPECT_GE(limits().max_group_threads, 128U);
}

TEST_P(Queues, AreSharedHandles) {
  queue copy(q.device());
  EXPECT_NE(copy, q);
  copy = q;
  EXPECT_EQ(copy, q);
  buffer<u32> data(q, 100);
  keep_busy(q);
  q.fill(data, 1U);
  add_one(copy, data);
  EXPECT_EQ(copy.read(data), std::vector(100, 2U));
}

TEST_P(Queues, DoNotBlockTheHostUntilAsked) {
  const queue other(q.device());
  buffer data = filled(100, 0U), target = filled(100, 0U);
  EXPECT_TRUE(returns_while_busy(q, [&](const event&) { add_one(q, data); })) << "a launch";
  EXPECT_TRUE(returns_while_busy(q, [&](const event&) { q.fill(data, 1U); })) << "a fill";
  EXPECT_TRUE(returns_while_busy(q, [&](const event&) { q.copy(data, target); })) << "a copy between buffers";
  EXPECT_TRUE(returns_while_busy(q, [&](const event& busy) { other.wait(busy); })) << "ordering two queues";
  EXPECT_TRUE(returns_while_busy(q, [&](const event&) { filled(100, 0U); })) << "destroying a buffer";
}

TEST_P(Queues, TheLastHandleWaits) {
  std::vector<u32> host(1000);
  const buffer data = filled(1000, 3U);
  event done;
  {
    const queue brief(q.device());
    brief.wait(q.record());
    keep_busy(brief);
    brief.copy_async(data, host);
    done = brief.record();
  }
  EXPECT_TRUE(compare(host, std::vector(1000, 3U)));
  EXPECT_TRUE(done.ready());
  done.wait();
}

TEST_P(Queues, OneServesManyThreads) {
  buffer total = filled(64, 0U);
  on_threads(4, [&](u32 thread) {
    for (u32 step = 0; step < 100; ++step) {
      add_one(q, total);
      if (step % 10 != 0) continue;
      const buffer mine = filled(500, thread * 100 + step);
      q.record().wait();
      EXPECT_TRUE(compare(q.read(mine), std::vector(500, thread * 100 + step)));
    }
  });
  EXPECT_EQ(q.read(total), std::vector(64, 400U));
}

TEST_P(Queues, ManyThreadsHaveTheirOwn) {
  on_threads(4, [&](u32 thread) {
    for (u32 round = 0; round < 10; ++round) {
      const queue mine(q.device());
      buffer<u32> data(mine, 3000);
      // The threads race to load this kernel, which nothing else launches.
      mine.launch(threads(3000, 100),
                  [data = data.data(), thread] { data[global_id().x] = group::reduce(thread, std::plus{}); });
      EXPECT_TRUE(compare(mine.read(data), std::vector(3000, 100 * thread)));
    }
  });
}

TEST_P(Events, AreReadyOnceWaitedFor) {
  keep_busy(q);
  const event earlier = q.record();
  keep_busy(q);
  const event later = q.record();
  on_threads(3, [later](u32) { later.wait(); });
  EXPECT_TRUE(later.ready());
  EXPECT_TRUE(earlier.ready());
  EXPECT_NE(earlier, later);
}

TEST_P(Events, BecomeReadyWithoutAWait) {
  std::vector<u32> host(100);
  const buffer data = filled(100, 8U);
  keep_busy(q);
  q.copy_async(data, host);
  const event done = q.record();
  while (!done.ready()) std::this_thread::yield();
  EXPECT_EQ(host, std::vector(100, 8U));
}

TEST_P(Events, ADefaultOneIsReadyAndHasNoTime) {
  const event none;
  EXPECT_TRUE(none.ready());
  none.wait();
  q.wait(none);
  EXPECT_TRUE(throws(errc::invalid_argument, {"record()"}, [&] { elapsed(none, q.record()); }));
}

TEST_P(Events, OrderTwoQueuesBackAndForth) {
  const queue other(q.device());
  buffer data = filled(1000, 0U);
  u32 expected = 0;
  for (u32 step = 0; step < 40; ++step) {
    const queue &from = step % 2 == 0 ? q : other, &to = step % 2 == 0 ? other : q;
    to.wait(from.record());
    if (step % 7 == 0) keep_busy(to, 1U << 18);
    to.for_each(1000, [data = data.data(), step](std::size_t i) { data[i] = data[i] * 3 + step; });
    expected = expected * 3 + step;
  }
  q.wait(q.record());
  EXPECT_TRUE(compare(q.read(data), std::vector(1000, expected)));
}

TEST_P(Events, OrderQueuesOfTwoDevices) {
  const std::optional<device> other = another_device();
  if (!other) GTEST_SKIP() << "it needs a second device";
  const queue there(*other);
  keep_busy(there);
  const event before = there.record();
  q.wait(before);
  const event after = q.record();
  after.wait();
  EXPECT_TRUE(before.ready());
  EXPECT_TRUE(throws(errc::invalid_argument, {"one device", other->name()}, [&] { elapsed(before, after); }));
}

// A driver with one thread for callbacks would hang if the second queue's wait took that thread first.
TEST_P(Events, TwoQueuesWaitForAnotherDeviceInTheOppositeOrder) {
  const queue second(q.device()), host(device("cpu"));
  keep_busy(q, 1);
  q.wait();
  keep_busy(q, 1U << 24);
  keep_busy(host, 1U << 22);
  q.wait(host.record());
  const event first_done = q.record();
  host.wait(first_done);
  second.wait(host.record());
  second.wait();
  EXPECT_TRUE(first_done.ready());
}

TEST_P(Events, ElapsedWaitsAndAddsUp) {
  const event start = q.record();
  keep_busy(q);
  const event middle = q.record();
  keep_busy(q);
  const event stop = q.record();
  const double whole = elapsed(start, stop).count();
  EXPECT_TRUE(stop.ready());
  EXPECT_GT(elapsed(start, middle).count(), 0);
  EXPECT_NEAR(elapsed(start, middle).count() + elapsed(middle, stop).count(), whole, whole / 100);
  EXPECT_EQ(elapsed(stop, stop).count(), 0);
}

[[noreturn]] void exit_with_statics(const device& owner) {
  struct LastUser {
    ~LastUser() { std::fprintf(stderr, "read %u\n", q.read(data)[0]); }
    queue q;
    buffer<u32> data;
  };
  static const queue shared_queue(owner);
  static LastUser user = {shared_queue, buffer(shared_queue, std::vector{41U})};
  keep_busy(shared_queue);
  add_one(shared_queue, user.data);
  static const event pending = shared_queue.record();
  std::exit(0);
}

TEST_P(Processes, HandlesWorkAsStaticsUntilExit) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // The other style forks without exec.
  EXPECT_EXIT(exit_with_statics(GetParam()), testing::ExitedWithCode(0), "^read 42\n$");
}

TEST_P(Processes, CallsInAForkedChildThrowAndDoNotHang) {
  buffer data = filled(100, 1U);
  keep_busy(q);
  event pending = q.record();
  const std::function<void()> calls[] = {
      [&] { q.wait(); },        [&] { q.read(data); }, [&] { add_one(q, data); },  [&] { q.fill(data, 0U); },
      [&] { pending.wait(); },  [&] { q.record(); },   [&] { buffer<int>(q, 1); }, [&] { queue{q.device()}; },
      [&] { pending.ready(); }, [] { devices(); }};

  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);
    const auto wrong =
        std::ranges::count_if(calls, [](const auto& call) { return !throws(errc::unsupported, {"forked"}, call); });
    data = {};
    pending = {};
    q.~queue();
    _exit(static_cast<int>(wrong));
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(testing::ExitedWithCode(0)(status)) << "the child's status is " << status;
  EXPECT_EQ(q.read(data), std::vector(100, 1U));
}

}  // namespace
}  // namespace weft_test
