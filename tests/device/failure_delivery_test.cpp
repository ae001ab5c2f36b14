// Which calls, queues and threads hear of a kernel's failure. tests/compiler/programs/exit.cpp has those that none
// does.
#include "fixture.hpp"

#include <array>
#include <atomic>
#include <barrier>
#include <cassert>
#include <stdexcept>
#include <thread>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(FailureDelivery);

/// Whether the next wait reports a kernel's failure with these parts, and leaves the queue usable.
testing::AssertionResult fails_with(const queue& q, std::initializer_list<std::string> parts) {
  const testing::AssertionResult reported = throws(errc::kernel_failed, parts, [&] { q.wait(); });
  return reported ? still_works(q) : reported;
}

void check_positive(int value) { assert(value > 0); }

void fail_first(const queue& q) {
  q.for_each(1, [](std::size_t) { throw std::runtime_error("the first"); });
}

void fail_second(const queue& q) {
  q.for_each(1, [](std::size_t) { throw std::runtime_error("the second"); });
}

TEST_P(FailureDelivery, OnlyTheFirstIsThrownAndOnlyOnce) {
  fail_first(q);
  fail_second(q);
  EXPECT_TRUE(fails_with(q, {"the first"}));
  fail_second(q);
  EXPECT_TRUE(fails_with(q, {"the second"}));
}

TEST_P(FailureDelivery, LaterWorkStillRuns) {
  buffer data = filled(100, 1);
  fail_first(q);
  q.launch(threads(100, 50), [data = data.data()] {
    check_positive(data[global_id().x]);
    data[global_id().x] = group::reduce(1, std::plus{});
  });
  EXPECT_TRUE(fails_with(q, {"the first"}));
  EXPECT_EQ(q.read(data), std::vector(100, 50));
}

TEST_P(FailureDelivery, EveryBlockingCallThrows) {
  buffer data = filled(4, 1);
  std::vector host(4, 1);
  const event start = q.record();
  const std::function<void()> calls[] = {[&] { q.read(data); },       [&] { q.read(buffer<int>()); },
                                         [&] { q.copy(data, host); }, [&] { q.copy(host, data); },
                                         [&] { q.record().wait(); },  [&] { elapsed(start, q.record()); }};
  for (const auto& call : calls) {
    fail_first(q);
    EXPECT_TRUE(throws(errc::kernel_failed, {"the first"}, call)) << "call " << &call - calls;
    EXPECT_EQ(q.read(data), std::vector(4, 1));
  }
}

TEST_P(FailureDelivery, AnEarlierEventDoesNotThrow) {
  q.launch<check_positive>(threads(1), 1);
  const event before = q.record();
  fail_first(q);
  const event after = q.record();
  while (!after.ready()) std::this_thread::yield();
  before.wait();
  EXPECT_TRUE(throws(errc::kernel_failed, {"the first"}, [&] { after.wait(); }));
  after.wait();
  EXPECT_TRUE(still_works(q));
}

TEST_P(FailureDelivery, AnEventThrowsWhatCameBeforeItAndLeavesTheRest) {
  fail_first(q);
  const event between = q.record();
  fail_second(q);
  EXPECT_TRUE(throws(errc::kernel_failed, {"the first"}, [&] { between.wait(); }));
  EXPECT_TRUE(fails_with(q, {"the second"}));
}

TEST_P(FailureDelivery, AQueueThatDidNotWaitForItDoesNotSeeIt) {
  const queue other(q.device());
  q.launch<check_positive>(threads(1), 1);
  other.wait(q.record());
  fail_first(q);
  q.record();
  EXPECT_TRUE(still_works(other));
  EXPECT_TRUE(fails_with(q, {"the first"}));
}

TEST_P(FailureDelivery, ItTravelsAlongEventsAndEachQueueThrowsItOnce) {
  const queue second(q.device()), third(q.device());
  const buffer data = filled(4, 1);
  fail_first(q);
  const event failed = q.record();
  second.wait(failed);
  third.wait(second.record());
  EXPECT_TRUE(throws(errc::kernel_failed, {"the first", "another queue"}, [&] { third.read(data); }));
  EXPECT_TRUE(still_works(third));
  EXPECT_TRUE(throws(errc::kernel_failed, {"the first"}, [&] { second.record().wait(); }));
  EXPECT_TRUE(fails_with(q, {"the first"}));
  second.wait(failed);
  EXPECT_TRUE(still_works(second));
}

TEST_P(FailureDelivery, ItTravelsToAnotherDeviceAndOutlivesItsQueue) {
  const std::optional<device> other = another_device();
  if (!other) GTEST_SKIP() << "it needs a second device";
  const queue there(*other);
  testing::internal::CaptureStderr();
  {
    const queue brief(q.device());
    fail_first(brief);
    there.wait(brief.record());
  }
  testing::internal::GetCapturedStderr();
  EXPECT_TRUE(throws(errc::kernel_failed, {"the first"}, [&] { there.wait(); }));
  there.wait();
}

TEST_P(FailureDelivery, AnEventRecordedAfterItWasThrownPassesNothingOn) {
  const queue other(q.device());
  fail_first(q);
  EXPECT_TRUE(fails_with(q, {"the first"}));
  other.wait(q.record());
  EXPECT_TRUE(still_works(other));
}

TEST_P(FailureDelivery, ItDoesNotCircleBetweenTwoQueues) {
  const queue other(q.device());
  fail_first(q);
  int thrown = 0;
  for (int turn = 0; turn < 6; ++turn) {
    const queue &from = turn % 2 == 0 ? q : other, &to = turn % 2 == 0 ? other : q;
    to.wait(from.record());
    thrown += throws(errc::kernel_failed, {"the first"}, [&] { to.wait(); }) ? 1 : 0;
  }
  EXPECT_EQ(thrown, 2);
}

TEST_P(FailureDelivery, EachThreadOfASharedQueueGetsItsOwn) {
  std::barrier step(4);
  const auto launcher = [&](void (*launch)(const queue&), const char* expected) {
    return std::thread([&, launch, expected] {
      launch(q);
      step.arrive_and_wait();
      step.arrive_and_wait();
      EXPECT_TRUE(expected != nullptr ? fails_with(q, {expected}) : still_works(q));
    });
  };
  std::array launchers = {launcher(fail_first, "the first"), launcher(fail_second, "the second"),
                          launcher([](const queue& own) { own.launch<check_positive>(threads(1), 1); }, nullptr)};
  step.arrive_and_wait();
  EXPECT_TRUE(fails_with(q, {}));
  step.arrive_and_wait();
  for (std::thread& each : launchers) each.join();
}

TEST_P(FailureDelivery, OneOfSeveralWaitingThreadsGetsItAndSoDoesItsLauncher) {
  keep_busy(q);
  fail_first(q);
  std::atomic<int> caught = 0;
  std::array<std::thread, 4> waiters;
  for (std::thread& waiter : waiters)
    waiter = std::thread([&] { caught += throws(errc::kernel_failed, {"the first"}, [&] { q.wait(); }) ? 1 : 0; });
  for (std::thread& waiter : waiters) waiter.join();
  EXPECT_EQ(caught, 1);
  EXPECT_TRUE(fails_with(q, {"the first"}));
}

TEST_P(FailureDelivery, TheDestructorPrintsOnlyOneThatNobodySaw) {
  event afterwards;
  testing::internal::CaptureStderr();
  {
    const queue seen(q.device()), unseen(q.device());
    fail_first(seen);
    fail_second(unseen);
    afterwards = unseen.record();
    EXPECT_TRUE(fails_with(seen, {"the first"}));
  }
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_NE(printed.find("the second"), std::string::npos) << printed;
  EXPECT_EQ(printed.find("the first"), std::string::npos) << printed;
  // Without this, the program's status would not be 0.
  EXPECT_TRUE(throws(errc::kernel_failed, {"the second"}, [&] { afterwards.wait(); }));
}

}  // namespace
}  // namespace weft_test
