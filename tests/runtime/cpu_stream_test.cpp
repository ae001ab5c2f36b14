// The cpu back end against its contract, with host functions standing in for compiled kernels.
#include "contract/programs/cpu.hpp"
#include "runtime/backends/cpu/device.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace weft::runtime::cpu {
namespace {

/// Machine code that jumps to a function of this program.
std::string jump_to(image::CpuEntry function) {
#if defined(__x86_64__)
  const std::uint32_t code[] = {0x000225ff, 0xcccc0000};  // jmp *2(%rip)
#else
  const std::uint32_t code[] = {0x58000050, 0xd61f0200};  // ldr x16, 8; br x16
#endif
  image::CpuProgram program;
  program.vectors.polls = true;
  program.bytes.append(reinterpret_cast<const char*>(code), sizeof code);
  program.bytes.append(reinterpret_cast<const char*>(&function), sizeof function);
  return image::encode_program(program);
}

backend::Device& device() {
  static const auto* const devices = new backend::Devices(discover());
  return *devices->front();
}

/// Launches a copy of `body`, which is called once for each group.
template <class Body>
void launch(backend::Stream& stream, const Body& body, std::array<std::uint32_t, 3> groups = {1, 1, 1}) {
  static const image::Kernel kernel = [] {
    image::Variant variant;
    variant.code = jump_to([](const void* arguments, const image::CpuGroup* group, void*, void*) {
      (*static_cast<const Body*>(arguments))(*group);
    });
    return image::Kernel{"body", sizeof(Body), alignof(Body), {variant}};
  }();
  static const auto program = device().load(kernel, kernel.variants[0]);
  stream.launch(
      {.program = program.get(), .groups = groups, .group_size = {1, 1, 1}, .arguments = &body, .context = {}});
}

/// Holds back the rest of a stream until `open` is set.
void launch_gate(backend::Stream& stream, const std::atomic<bool>& open) {
  launch(stream, [&open](const image::CpuGroup&) {
    while (!open) std::this_thread::yield();
  });
}

TEST(CpuStream, RunsEachGroupOnce) {
  const auto stream = device().create_stream(priority::normal);
  std::vector<int> runs(37 * 11 * 13);
  launch(*stream,
         [runs = runs.data()](const image::CpuGroup& group) {
           ++runs[(group.id[2] * group.count[1] + group.id[1]) * group.count[0] + group.id[0]];
         },
         {37, 11, 13});
  stream->finish();
  EXPECT_EQ(runs, std::vector<int>(runs.size(), 1));
}

TEST(CpuStream, AGroupMayWaitForAnEarlierOne) {
  const auto stream = device().create_stream(priority::normal);
  std::atomic<std::uint32_t> turn = 0;
  launch(*stream,
         [&turn](const image::CpuGroup& group) {
           while (turn != group.id[0]) std::this_thread::yield();
           ++turn;
         },
         {5000, 1, 1});
  stream->finish();
  EXPECT_EQ(turn, 5000);
}

TEST(CpuStream, AKernelThatWasBriefIsStillAsynchronous) {
  const auto stream = device().create_stream(priority::normal);
  std::atomic<bool> open = true;
  for (int round = 0; round < 10; ++round) launch_gate(*stream, open);
  stream->finish();
  open = false;
  launch_gate(*stream, open);
  const auto fence = stream->record();
  EXPECT_FALSE(fence->ready());
  EXPECT_FALSE(stream->idle());
  open = true;
  fence->wait();
  EXPECT_TRUE(stream->idle());
}

TEST(CpuStream, BriefLaunchesRunWithoutAWait) {
  const auto stream = device().create_stream(priority::normal);
  std::atomic<int> runs = 0;
  for (int round = 1; round <= 100; ++round) {
    launch(*stream, [&runs](const image::CpuGroup&) { ++runs; });
    while (runs != round) std::this_thread::yield();
  }
  stream->finish();
}

TEST(CpuStream, WaitingForAFenceHoldsTheStreamButNotTheHost) {
  const auto first = device().create_stream(priority::normal), second = device().create_stream(priority::normal);
  std::atomic<bool> open = false;
  int value = 0;
  launch_gate(*first, open);
  launch(*first, [&value](const image::CpuGroup&) { value = 20; });
  second->wait(first->record());
  launch(*second, [&value](const image::CpuGroup&) { ++value; });
  open = true;
  second->finish();
  first->finish();
  EXPECT_EQ(value, 21);
}

TEST(CpuStream, KeepsOrderAndArgumentsWhenItsRingIsFull) {
  struct alignas(128) Large {
    std::array<int, 7000> copies;
  };
  const auto stream = device().create_stream(priority::normal);
  int next = 0;
  for (int turn = 0; turn < 6000; ++turn) {
    if (turn > 3000 && turn % 5 == 0) {
      Large large{};
      large.copies.fill(turn);
      launch(*stream, [&next, large](const image::CpuGroup&) {
        const bool aligned = address_of(&large) % alignof(Large) == 0;
        next += aligned && std::ranges::count(large.copies, next) == std::ssize(large.copies);
      });
    } else {
      launch(*stream, [&next, turn](const image::CpuGroup&) { next += next == turn; });
    }
  }
  stream->finish();
  EXPECT_EQ(next, 6000);
}

TEST(CpuStream, TransfersWaitTheirTurn) {
  constexpr std::size_t bytes = std::size_t{8} << 20, half = bytes / 2, count = half / 2 - 3;
  const auto stream = device().create_stream(priority::normal);
  const Address chunk = device().allocate(bytes);
  std::vector<std::uint16_t> result(count), expected(count, 0x1234);
  std::uint16_t word = 0x1234;
  std::atomic<bool> open = false;

  launch_gate(*stream, open);
  stream->fill(chunk + 2, 2 * count, std::as_bytes(std::span(&word, 1)));
  word = expected[1] = 0x5678;
  stream->write(chunk + 4, std::as_bytes(std::span(&word, 1)));
  word = 0;
  stream->copy(chunk + half, chunk + 2, 2 * count);
  stream->download(result.data(), chunk + half, 2 * count);
  open = true;
  stream->finish();
  EXPECT_EQ(result, expected);
  device().free(chunk, bytes);
}

TEST(CpuStream, ThreadsShareAStreamAndTheWorkers) {
  constexpr int rounds = 500, groups = 64;
  const auto shared = device().create_stream(priority::normal);
  const auto work = [&] {
    const auto own = device().create_stream(priority::normal);
    std::atomic<int> runs = 0;
    for (int round = 1; round <= rounds; ++round) {
      for (backend::Stream* const stream : {shared.get(), own.get()})
        launch(*stream, [&runs](const image::CpuGroup&) { ++runs; }, {groups, 1, 1});
      own->wait(shared->record());
      own->finish();
      ASSERT_EQ(runs, 2 * groups * round);
      shared->finish();
    }
  };
  const std::array threads = {std::jthread(work), std::jthread(work), std::jthread(work), std::jthread(work)};
}

}  // namespace
}  // namespace weft::runtime::cpu
