// The cpu device's threads: how many there are, how they share work, and that they rest.
#include "runtime/backends/cpu/worker_pool.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <thread>

#ifdef __linux__
#include <sched.h>
#include <unistd.h>
#endif

namespace weft::runtime::cpu {
namespace {

using Body = std::function<void(std::uint64_t first, std::uint64_t end)>;

class Batches final : public Job {
 public:
  Batches(std::uint64_t count, Body body) : Job(count, 1, 4), body_(std::move(body)) {}

 private:
  void run(Workspace& /*workspace*/, std::uint64_t first, std::uint64_t end) override { body_(first, end); }

  Body body_;
};

void run_on_two_cores(std::uint64_t count, bool share, Body body) {
  static auto* const pool = new WorkerPool(2);
  Batches job(count, std::move(body));
  pool->run(job, share);
}

/// The limit only keeps a failure from being a hang.
bool eventually(const std::function<bool()>& holds) {
  for (int turn = 0; turn < 30'000 && !holds(); ++turn) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return holds();
}

TEST(Workers, TakeOverTheShareOfOneThatIsHeldUp) {
  constexpr std::uint64_t count = 100;
  std::atomic<std::uint64_t> taken = 0;
  run_on_two_cores(count, true, [&](std::uint64_t first, std::uint64_t end) {
    taken += end - first;
    if (first == 0) EXPECT_TRUE(eventually([&] { return taken == count; }));
  });
  EXPECT_EQ(taken, count);
}

TEST(Workers, TakeNoPartInAJobThatIsNotShared) {
  run_on_two_cores(100, true, [](std::uint64_t, std::uint64_t) {});
  std::atomic<std::uint64_t> on_caller = 0;
  run_on_two_cores(100, false, [&, caller = std::this_thread::get_id()](std::uint64_t first, std::uint64_t end) {
    std::this_thread::yield();
    if (std::this_thread::get_id() == caller) on_caller += end - first;
  });
  EXPECT_EQ(on_caller, 100);
}

TEST(Workers, LeaveAJobForAMoreUrgentOneAndComeBack) {
  static auto* const pool = new WorkerPool(2);
  std::atomic<int> started = 0, urgent_started = 0, taken = 0;
  std::atomic<bool> is_posted = false, has_come_back = false;
  // The caller stays in its first batch, so only the worker can run the other batches of either job.
  const std::jthread background([&] {
    Batches job(100, [&, caller = std::this_thread::get_id()](std::uint64_t first, std::uint64_t end) {
      const bool is_first = ++started <= 2;
      taken += static_cast<int>(end - first);
      if (std::this_thread::get_id() == caller) {
        EXPECT_TRUE(eventually([&] { return has_come_back.load(); }));
      } else if (is_first && !is_posted) {
        EXPECT_TRUE(eventually([&] { return is_posted.load(); }));
      } else {
        EXPECT_EQ(urgent_started, 2);
        has_come_back = true;
      }
    });
    pool->run(job, true, priority::low);
    EXPECT_EQ(taken, 100);
  });
  ASSERT_TRUE(eventually([&] { return started == 2; }));
  Batches urgent(2, [&](std::uint64_t, std::uint64_t) {
    ++urgent_started;
    is_posted = true;
    EXPECT_TRUE(eventually([&] { return urgent_started == 2; }));
  });
  pool->run(urgent, true, priority::high);
}

#ifdef __linux__

TEST(Workers, SleepWhenIdle) {
  std::atomic<pid_t> worker = 0;
  run_on_two_cores(2, true, [&, caller = gettid()](std::uint64_t, std::uint64_t) {
    if (gettid() != caller) worker = gettid();
    EXPECT_TRUE(eventually([&] { return worker != 0; }));
  });
  EXPECT_TRUE(eventually([&] {
    std::string status;
    std::getline(std::ifstream("/proc/self/task/" + std::to_string(worker) + "/stat"), status);
    return status.find(") S ") != std::string::npos;
  }));
}

TEST(Workers, AreAsManyAsTheAffinityMaskAllows) {
  const auto count_on_one_core = [] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    std::_Exit(static_cast<int>(os::core_count()));
  };
  // The mask is read once, so this needs a new process.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(count_on_one_core(), testing::ExitedWithCode(1), "");
}

#else

TEST(Workers, SleepWhenIdle) { GTEST_SKIP() << "it reads /proc"; }
TEST(Workers, AreAsManyAsTheAffinityMaskAllows) { GTEST_SKIP() << "only Linux has affinity masks"; }

#endif

}  // namespace
}  // namespace weft::runtime::cpu
