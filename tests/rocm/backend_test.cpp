// What is particular to the HIP back end, against the stand-in.
#include "contract/programs/rocm.hpp"
#include "runtime/backends/rocm/driver.hpp"
#include "tests/drivers/kernels_in.hpp"
#include "tests/rocm/in_own_process.hpp"

#include <weft/interop.hpp>
#include <weft/weft.hpp>

#include <gtest/gtest.h>

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

namespace weft_test {
namespace {

using namespace weft;

void sum_in_groups(int* total) {
  fixed_group_size<16, 4>();
  const int sum = group::reduce(static_cast<int>(group::rank()), std::plus{});
  if (group::rank() == 0) atomic_add(*total, sum);
}

std::string sum_on_every_device() {
  std::string sums;
  for (const device& each : devices()) {
    if (each.target() != target::rocm) continue;
    const queue q(each);
    buffer total(q, std::array{0});
    q.launch<sum_in_groups>({.groups = {3}, .group_size = {16, 4}}, total);
    sums += each.architecture() + "=" + std::to_string(q.read(total)[0]) + " ";
  }
  return sums;
}

TEST(HipBackEnd, DescribesEachChip) {
  const auto describe = [] {
    std::string text;
    for (const device& each : {device("rocm:0"), device("rocm:1"), device("rocm:2")})
      text += each.architecture() + " " + std::to_string(each.version()) + " " +
              std::to_string(each.limits().subgroup_size) + (each.has(feature::float_atomics) ? " yes," : " no,");
    return text;
  };
  expect_on("gfx90a:sramecc+:xnack-,gfx1030,gfx1201", describe,
            "^gfx90a 910 64 yes,gfx1030 1030 32 no,gfx1201 1201 32 yes,$");
}

TEST(HipBackEnd, SaysWhyItHasNoDevice) {
  expect_on("", [] { return why_absent(target::rocm); }, "^HIP finds no AMD GPU");
}

TEST(HipBackEnd, FindsCodeForEachChipOfTheDefaultList) {
  expect_on("gfx90a:xnack+,gfx942,gfx950,gfx1030,gfx1036,gfx1100,gfx1103,gfx1151,gfx1200,gfx1201", sum_on_every_device,
            "^(gfx[0-9a]+=6048 ){10}$");
}

TEST(HipBackEnd, GivesTheFlagForAChipWithNoImage) {
  expect_on("gfx908:sramecc+:xnack-", sum_on_every_device,
            "sum_in_groups.* was compiled for gfx90a, gfx9-4-generic, .*gfx12-generic, but rocm:0 is gfx908; "
            "rebuild with --weft-targets=gfx908$");
}

TEST(HipBackEnd, GivesNoFlagForAChipThatWeftDoesNotKnow) {
  expect_on("gfx803", sum_on_every_device, "is gfx803; Weft cannot compile for gfx803, so choose another device$");
}

TEST(HipBackEnd, IsTheDefaultOnlyWithCodeForTheChip) {
  const auto default_name = [] { return queue().device().name(); };
  expect_on("gfx90c", default_name, "^cpu$");
  expect_on("gfx90c,gfx1100", default_name, "^rocm:1$");
}

// The stand-in refuses managed memory without XNACK, and loses these atomics if the memory stays fine-grained.
TEST(HipBackEnd, HasCoarseGrainedUnifiedMemoryWithAndWithoutXnack) {
  const auto add_up = [] {
    const queue q(device("rocm"));
    std::vector<float, unified_allocator<float>> sum(1, q);
    q.for_each(100, [sum = sum.data()](std::size_t i) { atomic_add(*sum, static_cast<float>(i)); });
    q.wait();
    return std::to_string(sum[0]);
  };
  for (const char* chip : {"gfx90a:xnack+", "gfx90a:xnack-"}) expect_on(chip, add_up, "^4950.0");
}

TEST(HipBackEnd, LosesNoAtomicOnFineGrainedMemory) {
  const auto update_adopted = [] {
    const queue q(device("rocm"));
    struct Cells {
      float sum;
      unsigned bits, most;
    }* start = nullptr;
    const auto allocate = reinterpret_cast<int (*)(Cells**, std::size_t, unsigned)>(
        dlsym(dlopen("libamdhip64.so.7", RTLD_NOW), "hipExtMallocWithFlags"));
    allocate(&start, sizeof *start, 1);
    adopted_buffer<Cells> cells(q, start, 1);
    q.fill(cells, Cells{});
    q.for_each(100, [start](std::size_t i) {
      atomic_add(start->sum, static_cast<float>(i));
      atomic_or(start->bits, 1U << i % 8);
      atomic_max(start->most, static_cast<unsigned>(i));
    });
    const Cells result = q.read(cells)[0];
    return testing::PrintToString(std::tuple(result.sum, result.bits, result.most));
  };
  for (const char* const chip : {"gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"})
    expect_on(chip, update_adopted, "4950, 255, 99");
}

TEST(HipBackEnd, GivesAnOldRuntimeNoGenericCode) {
  const auto on_hip_6_3 = [] {
    setenv("WEFT_STAND_IN_VERSION", "60342134", 1);
    return sum_on_every_device();
  };
  expect_on("gfx90a", on_hip_6_3, "^gfx90a=6048 $");
  expect_on("gfx1100", on_hip_6_3,
            "is gfx1100, and HIP before 6.4 cannot load gfx11-generic; rebuild with --weft-targets=gfx1100$");
}

TEST(HipBackEnd, SplitsAGridThatHipWouldRefuse) {
  const auto count_groups = [] {
    const queue q(device("rocm"));
    buffer count(q, std::array{0U});
    for (const extent groups : {extent(2, 140'000), extent(1, 3, 70'000)})
      q.launch({.groups = groups, .group_size = {1}}, [count = count.data()] { atomic_add(*count, 1); });
    return std::to_string(q.read(count)[0]);
  };
  expect_on("gfx942", count_groups, "^490000$");
}

TEST(HipBackEnd, LeavesTheThreadsDeviceAsItWas) {
  const auto device_afterwards = [] {
    const auto hip = runtime::rocm::Driver::open();
    hip.init(0);
    hip.set_current_context(1);
    const std::string sums = sum_on_every_device();
    int current = -1;
    hip.current_context(&current);
    return sums + std::to_string(current);
  };
  expect_on("gfx942,gfx1100,gfx90a", device_afterwards, "^gfx942=6048 gfx1100=6048 gfx90a=6048 1$");
}

TEST(HipBackEnd, ServesStaticsThatAreOlderThanHip) {
  const auto leave_work_pending = [] {
    static struct OlderThanHip {
      ~OlderThanHip() {
        done.wait();
        std::fprintf(stderr, "%d %d", host[0], q->read(total)[0]);
      }
      std::array<int, 1> host = {};
      std::optional<queue> q;
      buffer<int> total;
      event done;
    } old;
    old.q.emplace(device("rocm"));
    old.total = buffer(*old.q, std::array{0});
    old.q->launch<sum_in_groups>({.groups = {3}, .group_size = {16, 4}}, old.total);
    old.q->copy_async(old.total, old.host);
    old.done = old.q->record();
    old.q->launch<sum_in_groups>({.groups = {3000}, .group_size = {16, 4}}, old.total);
    return "";
  };
  expect_on("gfx942", leave_work_pending, "^6048 6054048$");
}

void write_ranks(int* ranks) { ranks[global_id().x] = static_cast<int>(local_id().x); }

// One of this program's code objects is loaded as a stranger's.
TEST(HipBackEnd, LaunchesAForeignCodeObject) {
  const auto load_and_launch = [](std::size_t eighths) {
    const queue q(device("rocm"));
    buffer ranks(q, std::array{9, 9, 9, 9, 9, 9});
    q.launch<write_ranks>({1, 2}, ranks);
    const std::vector<image::Kernel> kernels = kernels_in("/proc/self/exe");
    const auto own =
        std::ranges::find_if(kernels, [](const auto& each) { return each.name.ends_with("write_ranks(int*)"); });
    const std::string_view code = std::ranges::find(own->variants, "gfx90a", &image::Variant::architecture)->code;
    const loaded_kernel foreign =
        foreign_kernel<int*, image::RocmContext>(q, code.substr(0, code.size() * eighths / 8), image::entry_symbol);
    image::RocmContext context{};
    std::ranges::copy(std::array{2, 1, 1}, context.dispatch.group_count);
    std::ranges::copy(std::array{3, 1, 1}, context.group_size);
    q.launch({2, 3}, foreign, ranks, context);
    return testing::PrintToString(q.read(ranks));
  };
  expect_on("gfx90a", [&] { return load_and_launch(8); }, " 0, 1, 2, 0, 1, 2 ");
  expect_on("gfx90a", [&] { return load_and_launch(4); }, "truncated");
}

TEST(HipBackEnd, LosesTheDeviceAfterAFault) {
  const auto after_a_fault = [] {
    const queue q(device("rocm"));
    buffer<int> data(q, 10);
    q.launch<sum_in_groups>({.groups = {1}, .group_size = {16, 4}}, data);
    const graph ranks(q, [&] { q.launch<write_ranks>({1, 2}, data); });
    q.launch<sum_in_groups>({.groups = {1}, .group_size = {16, 4}}, data);
    ranks.replay();
    setenv("WEFT_STAND_IN_FAULT", "1", 1);
    try {
      q.wait();
    } catch (const error& thrown) {
      unsetenv("WEFT_STAND_IN_FAULT");
      if (thrown.code() == errc::device_lost) q.fill(data, 2);
    }
    return "the device is still usable";
  };
  expect_on("gfx942", after_a_fault,
            "^rocm:0 is lost until the process ends: .*hipErrorIllegalAddress.*newest first: [^;]*write_ranks[^;]*; "
            "[^;]*sum_in_groups[^;]*$");
}

TEST(HipBackEnd, ALossThatNobodySawFailsTheProcess) {
  const auto end_after_a_fault = [] {
    const queue q(device("rocm"));
    setenv("WEFT_STAND_IN_FAULT", "1", 1);
    return "";
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_and_exit("gfx942", end_after_a_fault), testing::ExitedWithCode(1),
              "unreported failure: rocm:0 is lost");
}

}  // namespace
}  // namespace weft_test
