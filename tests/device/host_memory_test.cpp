// Memory from outside the pool, and what the pool tells of itself.
#include "fixture.hpp"

#include <weft/interop.hpp>

#include <algorithm>
#include <numeric>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(HostMemory);

void triple(std::span<u32> data) {
  if (const std::size_t i = global_id().x; i < data.size()) data[i] *= 3;
}

std::vector<u32> tripled(std::vector<u32> words) {
  for (u32& word : words) word *= 3;
  return words;
}

TEST_P(HostMemory, PinnedBuffersAreHostRanges) {
  const std::vector<u32> words = random_words(300'001);
  pinned_buffer<u32> in(q, words.size()), out(q, words.size());
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(in.data()) % 256, 0U);
  std::ranges::copy(words, in.begin());
  buffer<u32> data(q, words.size());
  keep_busy(q, 1 << 12);
  q.copy_async(in, data);
  q.launch<triple>(threads(100), data.span().first(100));
  q.copy_async(data.span().subspan(1), out.span().subspan(1));
  in = {};  // Its memory waits for the copy.
  q.wait();
  EXPECT_EQ(out[1], words[1] * 3);
  EXPECT_TRUE(std::ranges::equal(out.span().subspan(100), std::span(words).subspan(100)));
  EXPECT_TRUE(throws(errc::invalid_argument, {"host memory"}, [&] { q.launch<triple>(threads(1), out.span()); }));
}

// Transfers this long may run on other hardware than the kernels do.
TEST_P(HostMemory, LongTransfersKeepTheirPlaceAmongKernels) {
  SKIP_ON_CHECK("it moves too much data");
  std::vector<u32> expected = random_words(1 << 19);
  pinned_buffer<u32> host(q, expected.size());
  std::ranges::copy(expected, host.begin());
  buffer<u32> data(q, expected.size());
  for (int round = 0; round < 6; ++round) {
    q.copy_async(host, data);
    if (round % 3 == 0) keep_busy(q, 1 << 16);
    q.launch<triple>(threads(data.size()), data);
    q.copy_async(data, host);
    q.fill(data, 0U);
    expected = tripled(std::move(expected));
  }
  q.wait();
  EXPECT_TRUE(std::ranges::equal(host, expected));
}

TEST_P(HostMemory, EmptyAndHugeOnes) {
  const pinned_buffer<int> empty(q, 0);
  EXPECT_EQ(empty.data(), nullptr);
  EXPECT_TRUE(throws(errc::out_of_memory, {"page-locked"}, [&] { pinned_buffer<char>(q, std::size_t{1} << 60); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"overflows"}, [&] { pinned_buffer<u64>(q, std::size_t{1} << 62); }));
}

TEST_P(HostMemory, ALockedRangeCopiesAsAnyOther) {
  std::vector<u32> words = random_words(100'000);
  const std::vector<u32> expected = tripled(words);
  const page_lock lock(q, words);
  EXPECT_EQ(lock.is_locked(), GetParam().target() == target::cuda || GetParam().target() == target::rocm);
  if (lock.is_locked()) EXPECT_TRUE(throws(errc::invalid_argument, {"page-lock"}, [&] { page_lock(q, words); }));
  buffer data(q, words);
  q.launch<triple>(threads(data.size()), data);
  q.copy(data, words);
  EXPECT_TRUE(compare(words, expected));
  EXPECT_TRUE(throws(errc::invalid_argument, {"in a buffer"}, [&] { page_lock(q, data.span()); }));
}

TEST_P(HostMemory, BothSidesUseAUnifiedBuffer) {
  if (!GetParam().has(feature::unified_memory)) {
    EXPECT_TRUE(throws(errc::unsupported, {"unified_memory"}, [&] { unified_buffer<u32>(q, 1); }));
    return;
  }
  std::vector<u32> words = random_words(1001);
  unified_buffer<u32> shared(q, words.size());
  for (int round = 0; round < 3; ++round) {
    std::ranges::copy(words, shared.host().begin());
    q.launch<triple>(threads(shared.size()), shared);
    round == 1 ? q.record().wait() : q.wait();
    words = tripled(words);
    EXPECT_TRUE(std::ranges::equal(shared.host(), words));
  }
  buffer<u32> kept(q, words.size());
  keep_busy(q, 1 << 14);
  q.copy(shared.host(), kept);
  shared.host()[0] = 7;
  EXPECT_EQ(q.read(shared)[0], 7U);
  EXPECT_TRUE(compare(q.read(kept), words));
}

TEST_P(HostMemory, AnAdoptedRangeKeepsItsOwnerUntilItsWorkIsDone) {
  const std::vector<u32> words = random_words(500);
  auto owner = std::make_shared<buffer<u32>>(q, words);
  const auto adopt = [&] { return adopted_buffer<u32>(q, owner->data() + 100, 400, owner); };
  if (const target kind = GetParam().target(); kind != target::cpu && kind != target::cuda && kind != target::rocm) {
    EXPECT_TRUE(throws(errc::unsupported, {"cannot adopt"}, adopt));
    EXPECT_EQ(owner.use_count(), 1);
    return;
  }
  {
    adopted_buffer<u32> part = adopt();
    q.launch<triple>(threads(part.size()), part);
  }
  EXPECT_EQ(owner.use_count(), 2);
  EXPECT_EQ(q.read(*owner)[100], words[100] * 3);
  EXPECT_EQ(owner.use_count(), 1);
  EXPECT_TRUE(throws(errc::invalid_argument, {"adopt"}, [&] { adopted_buffer<u32>(q, owner->data(), 501); }));
}

TEST_P(HostMemory, OnlyTheProcessorAdoptsTheHostsMemory) {
  std::vector<u32> words = random_words(300);
  const std::vector<u32> before = words;
  if (GetParam().target() != target::cpu) {
    EXPECT_THROW(adopted_buffer<u32>(q, words.data(), 300), error);
    return;
  }
  adopted_buffer<u32> front(q, words.data(), 200);
  std::optional<adopted_buffer<u32>> middle(std::in_place, q, words.data() + 50, 100);
  q.launch<triple>(threads(200), front);
  middle.reset();
  q.launch<triple>(threads(10), front.span().subspan(60, 10));
  q.wait();
  EXPECT_EQ(words[60], before[60] * 9);
  EXPECT_EQ(words[200], before[200]);
  // It is still a host range, inside the adopted part and across its end.
  const buffer copy(q, words);
  EXPECT_TRUE(compare(q.read(copy), words));
  front = {};
  EXPECT_TRUE(throws(errc::invalid_argument, {"host memory"}, [&] { q.launch<triple>(threads(1), std::span(words)); }));
}

TEST_P(HostMemory, ThePoolCountsAndTrims) {
  constexpr std::size_t large = 20 << 20;
  GetParam().trim();
  const memory_statistics before = GetParam().memory();
  {
    buffer<char> small(q, 1000), big(q, large);
    q.fill(big, 'x');
    const memory_statistics during = GetParam().memory();
    EXPECT_EQ(during.buffers, before.buffers + 2);
    EXPECT_EQ(during.buffer_bytes, before.buffer_bytes + 1000 + large);
    EXPECT_GE(during.pool_bytes, before.pool_bytes + large);
  }
  q.wait();
  GetParam().trim();
  const memory_statistics after = GetParam().memory();
  EXPECT_EQ(after.buffer_bytes, before.buffer_bytes);
  EXPECT_EQ(after.pool_bytes, before.pool_bytes);
  EXPECT_GE(after.peak_buffer_bytes, large);
}

void with_table(u32* out) {
  fixed_group_size<64>();
  auto& table = shared<u32[1024]>();
  table[local_id().x * 16] = local_id().x;
  group::barrier();
  out[local_id().x] = table[out[local_id().x] % 64 * 16];
}

TEST_P(HostMemory, OccupancyFollowsTheGrid) {
  const occupancy fixed = occupancy_of<with_table>(q, threads(1));
  EXPECT_EQ(fixed.group_threads, 64U);
  EXPECT_EQ(fixed.max_group_threads, 64U);
  EXPECT_GE(fixed.shared_bytes, 4096U);
  const auto any = [](u32* out) { *out = dynamic_shared<u32>().size(); };
  const u32 bytes = std::min(30'000U, limits().max_shared_bytes);
  const occupancy light = occupancy_of(q, {1, 32}, any), heavy = occupancy_of(q, {1, 32, bytes}, any);
  EXPECT_EQ(heavy.shared_bytes, light.shared_bytes + bytes);
  if (GetParam().target() == target::cuda || GetParam().target() == target::rocm) {
    EXPECT_GT(light.resident_groups, heavy.resident_groups);
    EXPECT_GT(heavy.resident_groups, 0);
    EXPECT_GT(light.registers, 0);
  }
  EXPECT_TRUE(throws(errc::invalid_argument, {"declares"}, [&] { occupancy_of<with_table>(q, {1, 32}); }));
}

}  // namespace
}  // namespace weft_test
