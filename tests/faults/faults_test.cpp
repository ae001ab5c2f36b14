// Each trial is a process of its own, so that finding and opening the device are tried too.
#include "tests/faults/injection.hpp"

#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <cassert>
#include <numeric>
#include <sstream>

namespace weft_test {
namespace {

using namespace weft;

constexpr unsigned patience_seconds = 120;

void add(std::span<int> data, int amount) {
  assert(amount != 0);
  if (const std::size_t i = global_id().x; i < data.size()) data[i] += amount;
}

/// Throws `std::logic_error` for a wrong result.
void work(const std::string& name) {
  constexpr std::size_t side = 128, count = side * side;
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  const queue q{device(name)}, other{q.device()};
  const page_lock lock(q, numbers);
  buffer data(q, numbers);
  buffer<int> spare(q, count);
  pinned_buffer<int> result(q, count);
  if (q.device().has(feature::unified_memory)) unified_buffer<int>(q, 1).size();

  const event start = q.record();
  q.launch<add>(threads(count), data, 1);
  const graph twice(q, [&] {
    q.copy(data, spare);
    q.launch<add>(threads(count), spare, 10);
    q.copy(spare, data);
  });
  twice.replay();
  twice.replay();
  q.fill(data.span().first(side), 7);
  q.copy(view(data, side, side).slice(1, 0, 2), view(data, side, side).slice(1, 2, 2));
  other.wait(q.record());
  other.copy_async(data, result);
  elapsed(start, other.record());
  other.wait();
  q.wait();
  for (int i = 0; std::cmp_less(i, count); ++i)
    if (result[i] != (std::cmp_less(i, side) ? 7 : i % side / 2 == 1 ? i + 19 : i + 21))
      throw std::logic_error("a silent wrong result");
}

/// What the child wrote, and how it ended if that was badly.
std::string in_child(const std::function<std::string()>& body) {
  int ends[2] = {};
  if (pipe(ends) != 0) return "no pipe";
  const pid_t child = fork();
  if (child == 0) {
    alarm(patience_seconds);
    const std::string text = body();
    _exit(write(ends[1], text.data(), text.size()) < 0 ? 1 : 0);
  }
  close(ends[1]);
  std::string text;
  for (char letter = 0; read(ends[0], &letter, 1) == 1;) text += letter;
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return status == 0 ? text : WTERMSIG(status) == SIGALRM ? "it hung" : "it died with status " + std::to_string(status);
}

void prepare(const std::string& name) {
  if (name == "metal") injection::intercept_metal();
}

int objects_at_rest(const std::string& name) {
  device(name).trim();
  return injection::live_objects();
}

/// Empty if all is well.
std::string trial(const std::string& name, int usual_objects) try {
  prepare(name);
  try {
    work(name);
  } catch (const error& thrown) {
    const std::string message = thrown.what();
    const bool names_cause =
        std::ranges::any_of(std::array{"memory", "MEMORY", "Metal", "stand-in was told"},
                            [&](const char* word) { return message.find(word) != std::string::npos; });
    if (!injection::has_struck() || !names_cause) return "an unclear error: " + message;
    if (thrown.code() == errc::device_lost || message.find("is absent") != std::string::npos) return "";
  }
  injection::disarm();
  work(name);
  const int leaked = objects_at_rest(name) - usual_objects;
  return leaked > 0 ? std::to_string(leaked) + " objects leaked" : "";
} catch (const std::exception& thrown) {
  return std::string("afterwards: ") + thrown.what();
}

using Faults = testing::TestWithParam<std::string>;

TEST_P(Faults, GiveAClearErrorWithNoLeakOrHang) {
  const std::string& name = GetParam();
  // The validation layer would double the time, and objects to a failure that it did not see.
  setenv("WEFT_VULKAN_VALIDATION", "0", 1);
  std::istringstream survey(in_child([&]() -> std::string {
    try {
      prepare(name);
      device{name};
    } catch (const error& absent) {
      return std::string("absent ") + absent.what();
    }
    work(name);
    std::string listed;
    for (const auto& [function, count] : injection::calls()) listed += " " + function + " " + std::to_string(count);
    work(name);
    return "present " + std::to_string(objects_at_rest(name)) + listed;
  }));
  std::string presence, function;
  int usual_objects = 0, trials = 0;
  survey >> presence >> usual_objects;
  if (presence == "absent") GTEST_SKIP() << survey.str();
  ASSERT_EQ(presence, "present") << survey.str();

  for (int count = 0; survey >> function >> count;) {
    // Polling has no fixed number of calls.
    for (int call = 0; call < std::min(count, 100); ++call, ++trials) {
      const auto body = [&] {
        injection::fail_at(function, call);
        return trial(name, usual_objects);
      };
      EXPECT_EQ(in_child(body), "") << "call " << call << " of " << function;
    }
  }
  EXPECT_GT(trials, 5);
  std::printf("%d calls failed in turn\n", trials);
}

INSTANTIATE_TEST_SUITE_P(, Faults, testing::Values("cuda", "rocm", "metal", "vulkan", "opencl", "webgpu"),
                         [](const auto& instance) { return instance.param; });

TEST(WebGpuPanicHandler, LeavesOtherAbortsAlone) {
  const std::string outcome = in_child([]() -> std::string {
    if (!why_absent(target::webgpu).empty()) return "absent";
    const rlimit no_core = {};
    setrlimit(RLIMIT_CORE, &no_core);
    std::abort();
  });
  if (outcome == "absent") GTEST_SKIP() << "it needs a WebGPU device";
  EXPECT_EQ(outcome, "it died with status " + std::to_string(SIGABRT));
}

// The caller frees what the queue was using as soon as it hears of the failure.
TEST(FailedVulkanSubmission, IsReportedOnlyWhenEarlierWorkIsOver) {
  setenv("WEFT_VULKAN_VALIDATION", "0", 1);
  const std::string outcome = in_child([]() -> std::string {
    const std::vector<device> all = devices();
    const auto found = std::ranges::find_if(
        all, [](const device& each) { return each.name().starts_with("vulkan") && each.has(feature::unified_memory); });
    if (found == all.end()) return "absent";
    const queue q(*found);
    unified_buffer<int> data(q, 1 << 22);
    q.fill(data, 0);
    q.launch<add>(threads(data.size()), data, 1);
    q.wait();
    q.launch<add>(threads(data.size()), data, 1);
    injection::fail_at("vkQueueSubmit", injection::calls()["vkQueueSubmit"]);
    try {
      q.fill(data, 7);
      q.wait();
    } catch (const error&) {
      return std::to_string(data.host().back());
    }
    return "no failure";
  });
  if (outcome == "absent") GTEST_SKIP() << "it needs a Vulkan device with unified memory";
  EXPECT_EQ(outcome, "2");
}

}  // namespace
}  // namespace weft_test
