#include "runtime/core/host_task_gate.hpp"
#include "tests/runtime/webgpu_fixture.hpp"

#include <algorithm>
#include <cstring>
#include <list>
#include <random>
#include <thread>

namespace weft::runtime::webgpu {
namespace {

using Bytes = std::vector<std::byte>;
using Direction = backend::Rows::Direction;

class WebGpuStream : public WebGpuTest {
 protected:
  Bytes random_bytes(std::size_t count) {
    Bytes bytes(count);
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random() >> 8); });
    return bytes;
  }

  std::minstd_rand random{25};
};

TEST_F(WebGpuStream, RandomTransfersMatchAModel) {
  constexpr std::size_t size = 1 << 16, half = size / 2;
  const Address chunks[] = {device().allocate(size), device().allocate(size)};
  Bytes models[] = {Bytes(size), Bytes(size)};
  std::list<std::pair<Bytes, Bytes>> downloads;
  std::list<Bytes> uploads;
  for (int step = 0; step < 1500; ++step) {
    const std::size_t to_chunk = random() % 2, from_chunk = random() % 2, side = random() % 2;
    const std::size_t unit = random() % 3 == 0 ? 4 : 1, longest = random() % 8 == 0 ? 20'000 : 40;
    const std::size_t bytes = round_up(1 + random() % longest, unit);
    const std::size_t to = side * half + random() % (half - bytes) / unit * unit;
    const std::size_t from = (1 - side) * half + random() % (half - bytes) / unit * unit;
    std::byte *const target = &models[to_chunk][to], *const source = &models[from_chunk][from];
    switch (random() % 5) {
      case 0: {
        const Bytes& given = uploads.emplace_back(random_bytes(bytes));
        stream->upload(chunks[to_chunk] + to, given.data(), bytes);
        std::ranges::copy(given, target);
        break;
      }
      case 1: {
        Bytes& seen = downloads.emplace_back(Bytes(bytes), Bytes(source, source + bytes)).first;
        stream->download(seen.data(), chunks[from_chunk] + from, bytes);
        break;
      }
      case 2: {
        const Bytes pattern =
            random() % 2 == 0 ? Bytes(unit) : random_bytes((to | bytes) % 2 == 0 ? std::max<std::size_t>(unit, 2) : 1);
        stream->fill(chunks[to_chunk] + to, bytes, pattern);
        for (std::size_t i = 0; i < bytes; ++i) target[i] = pattern[i % pattern.size()];
        break;
      }
      case 3:
        stream->copy(chunks[to_chunk] + to, chunks[from_chunk] + from, bytes);
        std::memcpy(target, source, bytes);
        break;
      default: {
        const std::size_t row = 1 + random() % std::min<std::size_t>(bytes, 9);
        const std::size_t to_pitch = row + random() % 5, from_pitch = row + random() % 5,
                          count = 1 + (bytes - row) / (row + 4);
        ASSERT_TRUE(stream->copy_rows(
            {Direction::copy, chunks[to_chunk] + to, chunks[from_chunk] + from, row, count, to_pitch, from_pitch}));
        for (std::size_t i = 0; i < count; ++i) std::memcpy(target + i * to_pitch, source + i * from_pitch, row);
      }
    }
  }
  for (const int i : {0, 1}) EXPECT_TRUE(read<std::byte>(chunks[i], size) == models[i]);
  for (const auto& [seen, expected] : downloads) ASSERT_TRUE(seen == expected);
  for (const Address chunk : chunks) device().free(chunk, size);
}

TEST_F(WebGpuStream, LongUnalignedTransfersGoInPieces) {
  constexpr std::size_t bytes = (17 << 20) + 2, size = 36 << 20;
  const Address chunk = device().allocate(size), second = chunk + size / 2 + 3;
  const Bytes given = random_bytes(bytes);
  stream->upload(chunk + 1, given.data(), bytes);
  stream->copy(second, chunk + 1, bytes);
  EXPECT_TRUE(read<std::byte>(second, bytes) == given);
  device().free(chunk, size);
}

TEST_F(WebGpuStream, LongAlignedCopiesAndFillsKeepToTheirRanges) {
  constexpr std::size_t size = 8 << 20, bytes = (3 << 20) + 21, from = 48;
  const Address chunk = device().allocate(size);
  Bytes model = random_bytes(size);
  stream->upload(chunk, model.data(), size);
  stream->finish();
  // The first destination is too near for a binding of its own.
  for (const std::size_t to : {round_up(from + bytes, 16), size / 2 + 16}) {
    stream->copy(chunk + to, chunk + from, bytes);
    std::memcpy(&model[to], &model[from], bytes);
  }
  stream->fill(chunk + 3, bytes, Bytes{std::byte{9}});
  std::memset(&model[3], 9, bytes);
  EXPECT_TRUE(read<std::byte>(chunk, size) == model);
  device().free(chunk, size);
}

TEST_F(WebGpuStream, AnUploadSeesAnEarlierDownload) {
  const Address chunk = device().allocate(256);
  const Bytes given = random_bytes(64);
  Bytes host(64);
  stream->write(chunk, given);
  stream->download(host.data(), chunk, 64);
  stream->upload(chunk + 128, host.data(), 64);
  EXPECT_EQ(read<std::byte>(chunk + 128, 64), given);
  device().free(chunk, 256);
}

TEST_F(WebGpuStream, AForeignFenceHoldsOnlyTheStreamsThatWaitForIt) {
  const Address chunk = device().allocate(256);
  const std::unique_ptr follower = device().create_stream(priority::normal),
                        bystander = device().create_stream(priority::normal);
  const Ref<HostTaskGate> gate = make_ref<HostTaskGate>();
  int given = 1, early = -1, late = -1;
  stream->wait(gate);
  stream->upload(chunk, &given, sizeof given);
  const Ref<backend::Fence> uploaded = stream->record();
  follower->wait(uploaded);
  follower->download(&late, chunk, sizeof late);
  bystander->download(&early, chunk, sizeof early);
  bystander->finish();
  EXPECT_EQ(early, 0);
  EXPECT_FALSE(uploaded->ready() || stream->idle() || follower->idle());
  given = 2;
  gate->open({});
  follower->finish();
  EXPECT_EQ(late, 2);
  device().free(chunk, 256);
}

TEST_F(WebGpuStream, HeldCommandsRunWithoutBeingWaitedFor) {
  const Address chunk = device().allocate(256);
  const std::unique_ptr watcher = device().create_stream(priority::normal);
  const Ref<HostTaskGate> gate = make_ref<HostTaskGate>();
  const int given = 7;
  stream->wait(gate);
  stream->upload(chunk, &given, sizeof given);
  gate->open({});
  int seen = 0;
  for (int attempt = 0; attempt < 60'000 && seen == 0; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    watcher->download(&seen, chunk, sizeof seen);
    watcher->finish();
  }
  EXPECT_EQ(seen, given);
  device().free(chunk, 256);
}

TEST_F(WebGpuStream, MoreFencesThanQueriesKeepTheirOrder) {
  const Address chunk = device().allocate(1 << 16);
  std::vector<Ref<backend::Fence>> fences;
  for (int i = 0; i < 100; ++i) {
    if (i % 10 == 0) stream->fill(chunk, 1 << 16, Bytes{std::byte{1}});
    fences.push_back(stream->record());
  }
  for (const Ref<backend::Fence>& fence : fences) fence->wait();
  for (std::size_t i = 1; i < fences.size(); ++i) EXPECT_GE(fences[i]->seconds_since(*fences[i - 1]), 0) << i;
  EXPECT_GT(fences.back()->seconds_since(*fences.front()), 0);
  device().free(chunk, 1 << 16);
}

}  // namespace
}  // namespace weft::runtime::webgpu
