// How commands are gathered into submissions. The times are made up.
#include "runtime/backends/common/watchdog.hpp"

#include "runtime/backends/vulkan/constants.hpp"
#include "runtime/backends/vulkan/program.hpp"
#include "runtime/backends/vulkan/stream.hpp"
#include "tests/runtime/vulkan_fixture.hpp"
#include "tests/runtime/vulkan_shader.hpp"

#include <algorithm>

namespace weft::runtime::watchdog {
namespace {

using namespace std::chrono_literals;

struct Numbers {
  std::uint32_t step, turns;
};

Work work_of(Numbers numbers, std::uint32_t groups = 1) {
  return Work::of_launch({nullptr, {groups, 1, 1}, {1, 1, 1}, &numbers, {}, false, sizeof numbers});
}

/// Fills a submission with one kind of work, and tells the planner how long that took. Gives how many fitted.
std::size_t submit(TimeEstimator& estimator, const Work& work, Seconds each) {
  Load load;
  while (load.has_room_for(estimator.estimate(work))) load.add(estimator.estimate(work));
  estimator.learn(load, each * load.commands);
  return load.commands;
}

TEST(Watchdog, TimesALaunchAloneAndThenFillsTheBudget) {
  for (const auto& [each, count] : {std::pair<Seconds, std::size_t>(5us, max_commands), {3ms, 3}, {32ms, 1}}) {
    TimeEstimator estimator;
    EXPECT_EQ(submit(estimator, work_of({1, 1}), each), 1U);
    submit(estimator, work_of({1, 1}), each);
    EXPECT_EQ(submit(estimator, work_of({1, 1}), each), count);
  }
}

TEST(Watchdog, TimesASlowFirstLaunchAgain) {
  TimeEstimator estimator;
  submit(estimator, work_of({1, 1}), 32ms);
  EXPECT_EQ(submit(estimator, work_of({1, 1}), 5us), 1U);
  EXPECT_EQ(submit(estimator, work_of({1, 1}), 5us), max_commands);
}

TEST(Watchdog, TrustsATimeOnlyForNumbersOfTheSameSize) {
  TimeEstimator estimator;
  submit(estimator, work_of({600, 1}), 5us);
  EXPECT_EQ(submit(estimator, work_of({601, 1}), 5us), max_commands);
  EXPECT_EQ(submit(estimator, work_of({601, 1'000'000}), 32ms), 1U);
  EXPECT_EQ(submit(estimator, work_of({601, 1}, 100'000), 32ms), 1U);
  EXPECT_EQ(submit(estimator, work_of({602, 1}), 5us), max_commands);
}

TEST(Watchdog, ForgetsItsTimesAfterASubmissionThatRanLong) {
  TimeEstimator estimator;
  submit(estimator, work_of({1, 1}), 5us);
  EXPECT_EQ(submit(estimator, work_of({1, 1}), 32ms), max_commands);
  EXPECT_EQ(submit(estimator, work_of({1, 1}), 32ms), 1U);
  EXPECT_EQ(submit(estimator, work_of({1, 1}), 32ms), 1U);
}

TEST(Watchdog, CountsTransfersByTheirSize) {
  TimeEstimator estimator;
  EXPECT_EQ(submit(estimator, Work::of_transfer(4), 5us), max_commands);
  EXPECT_EQ(submit(estimator, Work::of_transfer(std::size_t{1} << 30), 5ms), 1U);
}

/// Watches a real driver's submissions, and makes its clock say that each timed one took `pretended`.
class VulkanSubmissions : public vulkan::VulkanTest {
 protected:
  static inline vulkan::Api real;
  static inline Seconds pretended;
  static inline double nanoseconds_per_tick;
  static inline std::map<VkCommandBuffer, std::size_t> launches_in;
  static inline std::size_t max_launches, replayed_parts;

  static vulkan::Instance watched_instance() {
    vulkan::Instance instance = vulkan::Instance::create();
    real = instance.api;
    instance.api.vkCmdDispatch = [](VkCommandBuffer commands, auto... counts) {
      ++launches_in[commands];
      real.vkCmdDispatch(commands, counts...);
    };
    instance.api.vkCmdExecuteCommands = [](VkCommandBuffer commands, std::uint32_t count,
                                           const VkCommandBuffer* parts) {
      launches_in[commands] += launches_in[*parts];
      ++replayed_parts;
      real.vkCmdExecuteCommands(commands, count, parts);
    };
    instance.api.vkQueueSubmit = [](VkQueue queue, std::uint32_t count, const VkSubmitInfo* work, VkFence fence) {
      max_launches = std::max(max_launches, std::exchange(launches_in[*work->pCommandBuffers], 0));
      return real.vkQueueSubmit(queue, count, work, fence);
    };
    instance.api.vkGetQueryPoolResults = [](VkDevice, VkQueryPool, std::uint32_t query, std::uint32_t, std::size_t,
                                            void* ticks, auto...) {
      *static_cast<std::uint64_t*>(ticks) =
          query % 2 == 0 ? 0 : static_cast<std::uint64_t>(pretended / 1ns / nanoseconds_per_tick);
      return VK_SUCCESS;
    };
    return instance;
  }

  /// Gives the most launches in one submission, when 100 run three times: one by one, or as a graph.
  static std::size_t run(Seconds each, bool as_graph) {
    using namespace vulkan;
    const Instance instance = watched_instance();
    const PhysicalDevice physical = PhysicalDevice::query(
        instance, enumerate<VkPhysicalDevice>(real.vkEnumeratePhysicalDevices, instance.handle).front());
    pretended = each;
    nanoseconds_per_tick = physical.limits.timestampPeriod;
    launches_in.clear();
    max_launches = replayed_parts = 0;

    Context context(physical, device(), "watched");
    Memory memory(context);
    Constants constants(context, memory);
    const image::Kernel kernel = step_kernel(1);
    const image::VulkanProgram code = image::decode_program<image::VulkanProgram>(kernel.variants[0].code);
    Program program(context, kernel, kernel.variants[0], code, constants.upload(code.constants));
    const StepArguments arguments{.data = memory.allocate(4096), .turns = 1, .unused = {}, .addend = 0, .odd = {}};
    const auto launch_all = [&](backend::Stream& on) {
      for (int i = 0; i < 100; ++i)
        on.launch({&program, {1, 1, 1}, {1, 1, 1}, &arguments, {}, false, sizeof arguments});
    };
    const std::unique_ptr<backend::Stream> stream = make_stream(context, memory, priority::normal);
    const std::unique_ptr<backend::Sequence> graph = stream->prepare(launch_all).value_or(nullptr);
    for (int round = 0; round < 3; ++round) {
      as_graph ? stream->replay(*graph) : launch_all(*stream);
      stream->finish();
    }
    return max_launches;
  }
};

TEST_F(VulkanSubmissions, HoldOneSlowLaunchEach) {
  EXPECT_EQ(run(32ms, false), 1U);
  EXPECT_EQ(run(32ms, true), 1U);
}

TEST_F(VulkanSubmissions, HoldManyQuickLaunchesOfAGraph) {
  EXPECT_EQ(run(5us, true), max_commands);
  EXPECT_GE(replayed_parts, 8U);
}

}  // namespace
}  // namespace weft::runtime::watchdog
