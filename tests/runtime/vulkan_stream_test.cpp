// The Vulkan stream against its contract.
#include "runtime/backends/cpu/fence.hpp"
#include "tests/runtime/vulkan_fixture.hpp"
#include "tests/runtime/vulkan_shader.hpp"

#include <numeric>
#include <thread>

namespace weft::runtime::vulkan {
namespace {

using namespace std::chrono_literals;
using Words = std::vector<std::uint32_t>;
using Extent = std::array<std::uint32_t, 3>;

/// Races with the device on purpose.
[[gnu::no_sanitize_thread, gnu::noinline]] std::uint32_t peek(const volatile std::uint32_t& word) { return word; }

class VulkanStream : public VulkanTest {
 protected:
  static constexpr std::size_t chunk_bytes = std::size_t{32} << 20;
  static constexpr std::uint32_t constant = 1000;

  void SetUp() override {
    VulkanTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    stream = device().create_stream(priority::normal);
    chunk = device().allocate(chunk_bytes);
    ASSERT_NE(chunk, 0U);
    stream->fill(chunk, chunk_bytes, std::array{std::byte{0}});
    stream->finish();
    kernel = step_kernel(constant);
    program = device().load(kernel, kernel.variants.front());
  }

  void TearDown() override {
    if (chunk == 0) return;
    stream->finish();
    device().free(chunk, chunk_bytes);
  }

  void step(backend::Stream& on, Address data, std::uint32_t addend, std::uint32_t turns = 1, Extent groups = {1, 1, 1},
            Extent group_size = {1, 1, 1}) const {
    const StepArguments arguments{.data = data, .turns = turns, .unused = {}, .addend = addend, .odd = {}};
    on.launch({program.get(), groups, group_size, &arguments, {}});
  }

  static std::uint32_t stepped(std::uint32_t value, std::uint32_t addend) { return value * 3 + addend + constant; }

  void keep_busy(backend::Stream& on) const { step(on, chunk + chunk_bytes - 4, 0, 1U << 22); }

  template <class T = std::uint32_t> std::vector<T> read(Address from, std::size_t count) const {
    std::vector<T> values(count);
    stream->download(values.data(), from, count * sizeof(T));
    stream->finish();
    return values;
  }

  image::Kernel kernel;
  std::unique_ptr<backend::Program> program;
  std::unique_ptr<backend::Stream> stream;
  Address chunk = 0;
};

TEST_F(VulkanStream, RunsMoreLaunchesInOrderThanItHasRoomFor) {
  std::uint32_t expected = 0;
  for (std::uint32_t i = 0; i < 1500; ++i) {
    step(*stream, chunk, i);
    expected = stepped(expected, i);
    if (i > 500) stream->record();
  }
  EXPECT_EQ(read(chunk, 1), Words{expected});
}

TEST_F(VulkanStream, SplitsGridsAndSpecialisesGroups) {
  const std::pair<Extent, Extent> shapes[] = {
      {{140'000, 1, 2}, {1, 1, 1}}, {{2, 70'000, 1}, {3, 1, 1}}, {{1, 3, 65'536}, {2, 2, 2}}, {{5, 4, 3}, {1, 1, 128}}};
  for (const auto& [groups, size] : shapes) {
    Words expected(groups[0] * groups[1] * groups[2] + 1);
    for (std::uint32_t i = 0; i + 1 < expected.size(); ++i) expected[i] = stepped(0, i * size[0] * size[1] * size[2]);
    stream->fill(chunk, 4 * expected.size(), std::array{std::byte{0}});
    step(*stream, chunk, 0, 1, groups, size);
    EXPECT_TRUE(read(chunk, expected.size()) == expected) << groups[0] << " x " << groups[1] << " x " << groups[2];
  }
}

TEST_F(VulkanStream, FillsAndWritesAtAnyAlignment) {
  constexpr std::array<std::byte, 4> pattern = {std::byte{1}, std::byte{2}, std::byte{3}, std::byte{4}};
  for (const std::size_t period : {1, 2, 4}) {
    for (std::size_t start = 0; start <= 4; start += period) {
      for (std::size_t bytes = period; bytes <= 12; bytes += period) {
        std::vector<std::byte> expected(64);
        for (std::size_t i = 0; i < bytes; ++i) expected[start + i] = expected[32 + start + i] = pattern[i % period];
        stream->fill(chunk, expected.size(), std::array{std::byte{0}});
        stream->fill(chunk + start, bytes, std::span(pattern).first(period));
        stream->write(chunk + 32 + start, std::span(expected).subspan(start, bytes));
        EXPECT_EQ(read<std::byte>(chunk, expected.size()), expected) << bytes << " bytes at " << start;
      }
    }
  }
}

TEST_F(VulkanStream, CopiesAndFillsWordsAtAnyOffsetFromAVector) {
  constexpr std::size_t long_run = 1 << 18, area = long_run + 16;
  Words source(area);
  std::iota(source.begin(), source.end(), 1);
  const Address target = chunk + 4 * area;
  stream->upload(chunk, source.data(), 4 * area);
  const std::array<std::size_t, 3> cases[] = {{0, 0, 4},        {1, 1, 2},        {0, 0, 259},         {3, 3, long_run},
                                              {1, 2, long_run}, {0, 4, long_run}, {2, 6, long_run + 3}};
  for (const auto [to, from, count] : cases) {
    Words expected(area);
    stream->fill(target, 4 * area, std::array{std::byte{0}});
    stream->fill(target + 4 * to, 4 * count, std::array{std::byte{1}, std::byte{2}});
    std::fill_n(&expected[to], count, 0x02010201);
    EXPECT_TRUE(read(target, area) == expected) << "filling " << count << " words at " << to;
    stream->copy(target + 4 * to, chunk + 4 * from, 4 * count);
    std::copy_n(&source[from], count, &expected[to]);
    EXPECT_TRUE(read(target, area) == expected) << "copying " << count << " words from " << from << " to " << to;
  }
}

TEST_F(VulkanStream, TransfersMoreThanItsStagingHolds) {
  for (const std::size_t bytes : {1, 4097, 2 << 20, (15 << 20) + 3}) {
    std::vector<std::uint8_t> sent(bytes);
    for (std::size_t i = 0; i < bytes; ++i) sent[i] = (i + bytes) % 251;
    keep_busy(*stream);
    stream->upload(chunk + 1, sent.data(), bytes);
    stream->copy(chunk + chunk_bytes / 2 + 2, chunk + 1, bytes);
    EXPECT_TRUE(read<std::uint8_t>(chunk + chunk_bytes / 2 + 2, bytes) == sent) << bytes << " bytes";
  }
}

TEST_F(VulkanStream, StartsWorkWithoutAFurtherCall) {
  auto* const pinned = reinterpret_cast<std::uint32_t*>(device().allocate_pinned(4));
  *pinned = 0;
  keep_busy(*stream);
  step(*stream, chunk, 7);
  stream->download(pinned, chunk, 4);
  while (peek(*pinned) != stepped(0, 7)) std::this_thread::sleep_for(1ms);
}

TEST_F(VulkanStream, AForeignFenceHoldsBackOnlyWhatFollowsIt) {
  const Ref<cpu::Fence> foreign = make_ref<cpu::Fence>();
  std::byte* const pinned = device().allocate_pinned(4);
  const Ref<backend::Fence> before = stream->record();
  stream->wait(foreign);
  step(*stream, chunk, 1);
  stream->download(pinned, chunk, 4);
  stream->upload(chunk + 4, pinned, 4);
  const Ref<backend::Fence> after = stream->record();
  const auto follower = device().create_stream(priority::normal);
  follower->wait(after);
  step(*follower, chunk, 2);

  std::vector<std::unique_ptr<backend::Stream>> others(8);  // More than there are queues.
  for (auto& other : others) {
    other = device().create_stream(priority::normal);
    step(*other, chunk + 8, 0);
    other->finish();
  }
  before->wait();
  EXPECT_FALSE(after->ready());
  EXPECT_FALSE(follower->idle());

  foreign->reach({});
  follower->finish();
  EXPECT_EQ(read(chunk, 2), (Words{stepped(stepped(0, 1), 2), stepped(0, 1)}));
}

TEST_F(VulkanStream, AnUploadReadsTheHostOnlyInItsTurn) {
  Words host(5000);
  const Ref<cpu::Fence> written = make_ref<cpu::Fence>();
  const std::jthread writer([&] {
    std::this_thread::sleep_for(20ms);
    std::iota(host.begin(), host.end(), 1);
    written->reach({});
  });
  stream->wait(written);
  stream->upload(chunk, host.data(), 4 * host.size());
  EXPECT_TRUE(read(chunk, host.size()) == host);
}

TEST_F(VulkanStream, StreamsWaitForEachOther) {
  const auto other = device().create_stream(priority::normal);
  std::uint32_t expected = 0;
  for (std::uint32_t i = 0; i < 40; ++i) {
    backend::Stream &from = i % 2 == 0 ? *stream : *other, &to = i % 2 == 0 ? *other : *stream;
    to.wait(from.record());
    if (i % 7 == 0) keep_busy(to);
    step(to, chunk, i);
    expected = stepped(expected, i);
  }
  other->finish();
  EXPECT_EQ(read(chunk, 1), Words{expected});
}

TEST_F(VulkanStream, ServesSeveralThreads) {
  std::vector<std::jthread> threads(4);
  for (std::uint32_t index = 0; index < threads.size(); ++index)
    threads[index] = std::jthread([&, index] {
      std::uint32_t expected = 0;
      for (std::uint32_t i = 0; i < 200; ++i) {
        step(*stream, chunk + 4 * index, i);
        expected = stepped(expected, i);
        if (i % 5 == 0) stream->record()->wait();
        if (i % 20 == 0) EXPECT_EQ(read(chunk + 4 * index, 1), Words{expected});
      }
    });
}

TEST_F(VulkanStream, FencesTellTheTimeAfterTheirStreamIsGone) {
  auto brief = device().create_stream(priority::normal);
  const auto began = std::chrono::steady_clock::now();
  const Ref<backend::Fence> start = brief->record();
  keep_busy(*brief);
  const Ref<backend::Fence> stop = brief->record();
  brief->finish();
  const std::chrono::duration<double> on_host = std::chrono::steady_clock::now() - began;
  brief.reset();
  EXPECT_TRUE(stop->ready());
  EXPECT_GT(stop->seconds_since(*start), 1e-4);
  EXPECT_LT(stop->seconds_since(*start), on_host.count());
  EXPECT_EQ(start->seconds_since(*stop), -stop->seconds_since(*start));
}

TEST_F(VulkanStream, LetsTheProcessExitWhileBusy) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // The other style forks without exec.
  const auto exit_while_busy = [&] {
    for (int i = 0; i < 10; ++i) keep_busy(*stream);
    std::exit(0);
  };
  EXPECT_EXIT(exit_while_busy(), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace weft::runtime::vulkan
