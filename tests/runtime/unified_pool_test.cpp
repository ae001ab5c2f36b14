// The pool of unified memory, over the processor's pages.
#include "runtime/memory/unified_pool.hpp"

#include "runtime/backends/cpu/device.hpp"
#include "runtime/core/leaked.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <thread>

namespace weft::runtime {
namespace {

/// Never destroyed, since threads keep caches of it.
struct Pool {
  Address allocate(std::size_t bytes, std::size_t alignment = 16) {
    do {
      if (const Address block = unified.take(bytes, alignment)) return block;
    } while (unified.grow(bytes, alignment));
    return 0;
  }

  std::size_t chunk_count() {
    const std::lock_guard lock(unified.pages().mutex());
    return unified.pages().chunk_ranges().size();
  }

  backend::Devices devices = cpu::discover();
  MemoryPool buffers{*devices.front(), "cpu", std::uint64_t{1} << 32};
  UnifiedPool unified{*devices.front(), buffers, std::uint64_t{1} << 32};
};

class UnifiedPoolTest : public testing::Test {
 protected:
  void TearDown() override {
    pool.unified.empty_cache();
    pool.unified.pages().trim_to(0);
    EXPECT_EQ(pool.chunk_count(), 0U) << "every block was freed, so every chunk should be empty";
  }

  Pool& pool = leaked<Pool>();
};

struct Block {
  /// Overlapping blocks would overwrite each other's marks.
  void mark() const {
    for (const std::size_t offset : marked_offsets()) reinterpret_cast<std::uint8_t*>(start)[offset] = tag;
  }
  bool is_marked() const {
    return std::ranges::all_of(
        marked_offsets(), [&](std::size_t offset) { return reinterpret_cast<std::uint8_t*>(start)[offset] == tag; });
  }
  std::vector<std::size_t> marked_offsets() const {
    return bytes == 0 ? std::vector<std::size_t>() : std::vector<std::size_t>{0, bytes / 2, bytes - 1};
  }

  Address start = 0;
  std::size_t bytes = 0;
  std::uint8_t tag = 0;
};

TEST_F(UnifiedPoolTest, ThreadsShareBlocksOfEverySizeAndAlignment) {
  std::mutex mutex;
  std::vector<Block> shelf(600);
  const auto work = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (int step = 0; step < 20'000; ++step) {
      const std::size_t bytes = random() % (std::size_t{1} << random() % (step % 500 == 0 ? 25 : 18)),
                        alignment = std::size_t{1} << random() % (step % 8 == 0 ? 21 : 5);
      Block block{pool.allocate(bytes, alignment), bytes, static_cast<std::uint8_t>(random())};
      ASSERT_TRUE(block.start != 0 && block.start % alignment == 0) << bytes << " bytes aligned to " << alignment;
      if (step % 4 == 0 && pool.unified.resize(block.start, bytes + step % 64)) block.bytes += step % 64;
      block.mark();
      const Location end = pool.unified.locate(block.start + block.bytes);
      ASSERT_TRUE(end.kind == Location::Kind::buffer && end.bytes_before == block.bytes && end.bytes_left == 0);
      std::unique_lock lock(mutex);
      std::swap(block, shelf[random() % shelf.size()]);
      lock.unlock();
      if (block.start == 0) continue;
      ASSERT_TRUE(block.is_marked());
      ASSERT_EQ(pool.unified.size_of(block.start), block.bytes);
      pool.unified.give_back_and_trim(block.start);
    }
  };
  std::vector<std::thread> threads;
  for (const unsigned seed : {1, 2, 3, 4}) threads.emplace_back(work, seed);
  for (std::thread& each : threads) each.join();
  for (const Block& block : shelf) EXPECT_TRUE(block.is_marked() && pool.unified.give_back(block.start));
}

TEST_F(UnifiedPoolTest, RefusesStaleAndInnerAddresses) {
  for (const std::size_t bytes : {100, 100'000, 10'000'000}) {
    const Address block = pool.allocate(bytes);
    EXPECT_EQ(pool.unified.locate(block + bytes + 1).kind, Location::Kind::past_buffer);
    EXPECT_FALSE(pool.unified.give_back(block + 16));
    EXPECT_TRUE(pool.unified.give_back(block));
    EXPECT_FALSE(pool.unified.give_back(block));
    EXPECT_EQ(pool.unified.locate(block).kind, Location::Kind::destroyed);
    const backend::Span bounds = pool.buffers.bounds().span();
    EXPECT_LT(block + bytes - bounds.start, bounds.bytes);
  }
  for (const Address foreign : {Address{0}, address_of(&pool), UINTPTR_MAX}) EXPECT_FALSE(pool.unified.owns(foreign));
}

TEST_F(UnifiedPoolTest, ReusesAnEmptyChunkAndForgetsItsKernels) {
  const Address small = pool.allocate(100), first = pool.allocate(20'000'000);
  EXPECT_FALSE(pool.unified.mark_used_by_kernel(small));
  EXPECT_TRUE(pool.unified.mark_used_by_kernel(first + 19'000'000));
  EXPECT_TRUE(pool.unified.was_used_by_kernel(first));
  pool.unified.give_back_and_trim(first);
  const Address second = pool.allocate(19'000'000);
  EXPECT_EQ(second, first);
  EXPECT_FALSE(pool.unified.was_used_by_kernel(second));
  for (const Address block : {small, second}) pool.unified.give_back(block);
}

}  // namespace
}  // namespace weft::runtime
