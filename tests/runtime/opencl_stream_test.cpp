// Launches, transfers and fences, on a real driver.
#include "opencl_fixture.hpp"

#include <future>
#include <thread>

namespace weft::runtime::opencl {
namespace {

using OpenClStream = OpenClTest;

/// Another back end's fence.
class Gate final : public backend::Fence {
 public:
  void open() { promise_.set_value(); }

  void wait() override { opened_.wait(); }
  bool ready() override { return opened_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
  double seconds_since(const backend::Fence& /*start*/) const override { return 0; }

 private:
  std::promise<void> promise_;
  std::shared_future<void> opened_ = promise_.get_future();
};

TEST_F(OpenClStream, TransfersReachOnlyTheirSlice) {
  const Address first = zeroed(), second = zeroed();
  const Words source = {1, 2, 3};
  stream->upload(first + 4, source.data(), 12);
  stream->copy(second + 8, first + 4, 8);
  stream->copy(second + 20, second + 8, 4);
  stream->write(second, std::as_bytes(std::span(source).last(1)));
  EXPECT_EQ(read(first, 5), (Words{0, 1, 2, 3, 0}));
  EXPECT_EQ(read(second, 7), (Words{3, 0, 1, 2, 0, 1, 0}));
}

TEST_F(OpenClStream, FillsWithEveryPatternSize) {
  const Address chunk = zeroed();
  constexpr std::byte pattern[] = {std::byte{1}, std::byte{2}, std::byte{3}, std::byte{4}};
  stream->fill(chunk + 1, 2, std::span(pattern, 1));
  stream->fill(chunk + 6, 6, std::span(pattern, 2));
  stream->fill(chunk + 12, 4, std::span(pattern, 2));
  stream->fill(chunk + 16, 4, pattern);
  EXPECT_EQ(read(chunk, 6), (Words{0x00010100, 0x02010000, 0x02010201, 0x02010201, 0x04030201, 0}));
}

TEST_F(OpenClStream, WritesKeepTheirBytesAsTheRingGoesRound) {
  constexpr std::size_t count = 600, words_each = backend::max_write_bytes / 4;
  const Address chunk = zeroed(count * backend::max_write_bytes);
  launch(*stream, load_step(), Step{chunk, 0, 1 << 20});
  Words expected;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Words words(words_each, i);
    stream->write(chunk + i * backend::max_write_bytes, std::as_bytes(std::span(words)));
    expected.insert(expected.end(), words.begin(), words.end());
  }
  EXPECT_TRUE(read(chunk, expected.size()) == expected);
}

TEST_F(OpenClStream, AnUploadSeesAnEarlierDownloadToPinnedMemory) {
  const Address chunk = zeroed();
  std::byte* const pinned = device->allocate_pinned(4096);
  launch(*stream, load_step(), Step{chunk, 7, 1 << 20});
  stream->download(pinned, chunk, 4);
  stream->upload(chunk + 4, pinned, 4);
  EXPECT_EQ(read(chunk, 2), (Words{7, 7}));
}

TEST_F(OpenClStream, PassesEveryKindOfParameter) {
  struct Arguments {
    Address out, stale;
    std::uint32_t last;
  };
  backend::Program& program = load(R"(
    typedef struct { ulong out, stale; uint last; } Arguments;
    kernel void weft_kernel(Arguments by_value, global const Arguments* buffered, Dispatch dispatch,
                            global uchar* buffer, global uchar* stale, global uchar* failure, global uchar* output,
                            global const uchar* constants, local uint* dynamic, local uint* per_subgroup) {
      dynamic[3] = by_value.last;
      per_subgroup[0] = buffered->last + 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      global uint* out = AT(buffer, by_value.out);
      out[0] = dynamic[3];
      out[1] = per_subgroup[0];
      out[2] = stale == 0;
      out[3] = output == 0;
      out[4] = constants[1];
      *AT(failure, dispatch.failure) = dispatch.launch[0];
    })",
                                   {{Kind::arguments},
                                    {Kind::argument_buffer},
                                    {Kind::context},
                                    {Kind::slot, 0},
                                    {Kind::slot, 8},
                                    {Kind::failure},
                                    {Kind::output},
                                    {Kind::constants},
                                    {Kind::dynamic_shared},
                                    {Kind::subgroup_arrays}},
                                   20, "ab");
  const Address out = zeroed(), failure = zeroed(), stale = zeroed();
  device->free(stale, 4096);
  image::LaunchContext context = {};
  context.failure = failure + 8;
  context.launch = 99;
  launch(*stream, program, Arguments{out + 4, stale, 5}, {1, 1, 1}, {1, 1, 1}, context);
  launch(*stream, program, Arguments{out + 24, address_of(&context), 8}, {1, 1, 1}, {1, 1, 1}, context);
  EXPECT_EQ(read(out, 11), (Words{0, 5, 6, 1, 1, 'b', 8, 9, 1, 1, 'b'}));
  EXPECT_EQ(read(failure, 3), (Words{0, 0, 99}));
}

TEST_F(OpenClStream, SplitsAGridThatIsTooTall) {
  backend::Program& program = load(R"(
    kernel void weft_kernel(Dispatch dispatch, global uint* out) {
      uint y = get_group_id(1) + dispatch.first_group[1];
      if (get_num_groups(1) <= 65535) out[y * 2 + get_group_id(0)] += dispatch.group_count[1];
    })",
                                   {{Kind::context}, {Kind::slot, 0}}, 8);
  constexpr std::uint32_t rows = 140'000;
  const Address out = zeroed(rows * 8);
  launch(*stream, program, out, {2, rows, 1});
  EXPECT_TRUE(read(out, rows * 2) == Words(rows * 2, rows));
}

TEST(OpenClGrid, EveryDispatchIsWithinTheLimits) {
  constexpr std::uint32_t most = INT32_MAX;
  EXPECT_EQ(dispatch_extent({5, 6, 7}, {8, 8, 4}, 64), (Extent{5, 6, 7}));
  EXPECT_EQ(dispatch_extent({most, 1, 1}, {256, 1, 1}, 64), (Extent{most / 256, 1, 1}));
  EXPECT_EQ(dispatch_extent({1, most, most}, {1, 1, 1}, 64), (Extent{1, 65'535, 32'768}));
  EXPECT_EQ(dispatch_extent({4096, 4096, 1}, {16, 16, 1}, 32), (Extent{4096, 2047, 1}));

  std::uint64_t covered = 0;
  for_each_dispatch({most, 3, 2}, {most - 1, 2, 1}, [&](const Extent&, const Extent& count) {
    covered += std::uint64_t{count[0]} * count[1] * count[2];
  });
  EXPECT_EQ(covered, std::uint64_t{most} * 6);
}

TEST_F(OpenClStream, ThreadsShareAProgram) {
  backend::Program& step = load_step();
  const Address chunk = zeroed();
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (std::uint32_t thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&, thread] {
        const std::unique_ptr<backend::Stream> mine = device->create_stream(priority::normal);
        for (int i = 0; i < 200; ++i) launch(*mine, step, Step{chunk + 4 * thread, thread});
        mine->finish();
      });
    }
  }
  std::uint32_t unit = 0;
  for (int i = 0; i < 200; ++i) unit = unit * 3 + 1;
  EXPECT_EQ(read(chunk, 4), (Words{0, unit, 2 * unit, 3 * unit}));
}

TEST_F(OpenClStream, WorkFinishesWithoutAWaitAndIsTimed) {
  backend::Program& step = load_step();
  const Address chunk = zeroed();
  EXPECT_TRUE(stream->idle());
  const Ref<backend::Fence> start = stream->record();
  launch(*stream, step, Step{chunk, 1, 1 << 20});
  const Ref<backend::Fence> stop = stream->record();
  launch(*stream, step, Step{chunk, 1});
  while (!stream->idle()) std::this_thread::yield();
  stream = device->create_stream(priority::normal);
  EXPECT_TRUE(stop->ready());
  EXPECT_GT(stop->seconds_since(*start), 1e-4);
  EXPECT_EQ(start->seconds_since(*stop), -stop->seconds_since(*start));
}

TEST_F(OpenClStream, WaitsForFencesWithoutBlockingTheHost) {
  backend::Program& step = load_step();
  const Address chunk = zeroed();
  const std::unique_ptr<backend::Stream> other = device->create_stream(priority::normal);
  const Ref<Gate> gate = make_ref<Gate>();
  other->wait(gate);
  launch(*other, step, Step{chunk, 1});
  stream->wait(other->record());
  launch(*stream, step, Step{chunk, 2});
  const Ref<backend::Fence> done = stream->record();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_FALSE(done->ready());
  EXPECT_FALSE(other->idle());
  gate->open();
  done->wait();
  other->finish();
  EXPECT_EQ(read(chunk, 1), Words{5});
}

TEST_F(OpenClStream, WaitsForAnotherDeviceWhoseAddressesDiffer) {
  const backend::Devices others = discover_through(api);
  const std::unique_ptr<backend::Stream> there = others.front()->create_stream(priority::normal);
  EXPECT_NE(others.front()->allocate(4096), zeroed());
  const Ref<Gate> gate = make_ref<Gate>();
  there->wait(gate);
  stream->wait(there->record());
  EXPECT_FALSE(stream->idle());
  gate->open();
  stream->finish();
  there->finish();
}

}  // namespace
}  // namespace weft::runtime::opencl
