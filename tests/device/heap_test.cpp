// The heap: new, malloc, the containers, and local arrays whose size is known only at run time.
#include "fixture.hpp"

#include <alloca.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <numeric>
#include <string>
#include <vector>

// NOLINTBEGIN(cppcoreguidelines-no-malloc, clang-analyzer-*, bugprone-suspicious-realloc-usage): they are under test

namespace weft_test {
namespace {

constexpr u32 heap_bytes = 4 << 20;

/// Gives each test a small heap. Restoring the size fails if the test has left a block allocated.
class Heap : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    usual_bytes_ = GetParam().heap_size();
    SKIP_WITHOUT_FENCES();
    GetParam().set_heap_size(heap_bytes);
  }

  void TearDown() override {
    EXPECT_NO_THROW(GetParam().set_heap_size(usual_bytes_));
    DeviceTest::TearDown();
  }

  testing::AssertionResult fails_with(std::initializer_list<std::string> parts) const {
    return throws(errc::kernel_failed, parts, [&] { q.wait(); });
  }

 private:
  u64 usual_bytes_ = 0;
};
WEFT_INSTANTIATE_TEST_SUITE(Heap);

u32 digest(const u32* items, std::size_t count) {
  return std::accumulate(items, items + count, 0U, [](u32 sum, u32 item) { return sum * 31 + item; });
}

u32 misalignment(const void* address, std::size_t alignment) {
  const volatile u64 number = reinterpret_cast<u64>(address);
  return number % alignment;
}

u32 c_functions(u32 seed) {
  const u32 count = 1 + scramble(seed) % 300;
  auto* items = static_cast<u32*>(std::calloc(count, sizeof(u32)));
  items[seed % count] = seed;
  items = static_cast<u32*>(std::realloc(items, 2 * count * sizeof(u32)));
  std::iota(items + count, items + 2 * count, seed);
  void* wide = nullptr;
  const u32 status = posix_memalign(&wide, 32U << seed % 7, count);
  char* const copy = strdup(seed % 2 != 0 ? "odd" : "an even number");
  const u32 result = digest(items, 2 * count) + status + misalignment(wide, 32U << seed % 7) + copy[seed % 4];
  for (void* block : std::initializer_list<void*>{items, wide, copy, nullptr}) std::free(block);
  return result;
}

TEST_P(Heap, HasTheFunctionsOfC) {
  EXPECT_TRUE(matches_host([](u32 i) { return c_functions(i); }));
}

struct alignas(128) Wide {
  u32 value;
};

u32 containers(u32 seed) {
  std::vector<u32> items;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): growth is what is tested
  for (u32 i = 0; i < seed % 200; ++i) items.push_back(scramble(seed + i));
  std::string text(seed % 30, 'a'), other = "short";
  text += other;
  if (seed % 3 == 0) text.swap(other);
  std::vector<bool> flags;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): growth is what is tested
  for (const u32 item : items) flags.push_back(item % 3 == 0);
  for (const bool flag : flags) other[0] += flag ? 1 : 0;
  const auto wide = std::make_unique<Wide[]>(1 + seed % 3);
  wide[seed % 3].value = text.back() * other.size() + static_cast<u8>(other[0]);
  return digest(items.data(), items.size()) + wide[seed % 3].value + misalignment(wide.get(), alignof(Wide));
}

TEST_P(Heap, HoldsContainersAndSmartPointers) {
  EXPECT_TRUE(matches_host([](u32 i) { return containers(i); }, 1000));
}

TEST_P(Heap, KeepsPointersToEveryKindOfMemory) {
  buffer<u32> input = filled(1, 5000U), output(q, 64);
  q.launch(threads(64, 64), [in = input.data(), out = output.data(), captured = 70'000U] {
    const u32 i = local_id().x;
    u32 first = i, second = 2 * i, third = 3 * i;
    auto& tile = shared<u32[64]>();
    tile[i] = 400;
    const auto own = std::make_unique<u32>(600);
    const auto table = std::make_unique<const u32*[]>(8);
    const u32* const addresses[] = {&first, &second, &third, &tile[i], in, own.get(), &captured, in};
    for (u32 k = 0; k < 8; ++k) table[(k + i) % 8] = addresses[k];
    ++*const_cast<u32*>(table[(1 + i) % 8]);
    out[i] = second;
    for (u32 k = 0; k < 8; ++k) out[i] += *table[k];
  });
  EXPECT_TRUE(compare(q.read(output), tabulate(64, [](u32 i) { return 8 * i + 81'002; })));
}

/// Each thread reads its neighbour's block, and the thread `greedy` asks for more than there is.
void pass_blocks(u32* out, u32 greedy) {
  const u32 i = local_id().x, thread = global_id().x;
  auto& blocks = shared<u32* [64]>();
  if (i >= 60) return;
  const std::vector<u32> own(thread == greedy ? heap_bytes : 1 + thread, thread);
  blocks[i] = const_cast<u32*>(&own.back());
  group::barrier();
  out[thread] = *blocks[(i + 1) % 60];
  group::barrier();
}

TEST_P(Heap, ThreadsShareBlocksAndStopTogether) {
  buffer<u32> out = filled(256, 0U);
  q.launch<pass_blocks>(threads(256, 64), out.data(), 70U);
  EXPECT_TRUE(fails_with({"the heap is exhausted", "group (1, 0, 0), thread (6, 0, 0)"}));
  q.launch<pass_blocks>(threads(256, 64), out.data(), UINT32_MAX);
  EXPECT_TRUE(
      compare(q.read(out), tabulate(256, [](u32 i) { return i % 64 < 60 ? i / 64 * 64 + (i % 64 + 1) % 60 : 0; })));
}

u32 local_arrays(u32 seed) {
  u32 result = 0;
  for (u32 round = 0; round < 20; ++round) {
    const u32 count = 1 + scramble(seed + round) % (round % 4 == 0 ? 900 : 40);
#pragma clang diagnostic ignored "-Wvla-cxx-extension"
    alignas(64) u32 items[count];
    std::iota(items, items + count, result);
    const u32* kept = items;
    for (u32 i = 0; i < seed % 5; ++i) {
      auto* const more = static_cast<u32*>(alloca((count + 1) * sizeof(u32)));
      std::copy_n(kept, count, more + 1);
      more[0] = i;
      kept = more;
    }
    result += digest(kept, count) + digest(items, count) + misalignment(items, 64);
  }
  return result;
}

TEST_P(Heap, HoldsLargeLocalArraysUntilTheirScopesEnd) {
  EXPECT_TRUE(matches_host([](u32 i) { return local_arrays(i); }, 100));
}

struct Node {
  Node* next;
  u32 value;
};

/// Adds `count` nodes of `bytes` each to each list.
void grow(Node** lists, u32 count, u32 bytes) {
  Node*& head = lists[global_id().x];
  for (u32 i = 0; i < count; ++i) head = new (operator new(bytes)) Node{head, i + 1};
}

void sum_and_free(Node** lists, u32* sums) {
  u32 sum = 0;
  for (Node*& head = lists[global_id().x]; head != nullptr; operator delete(std::exchange(head, head->next)))
    sum += head->value;
  sums[global_id().x] = sum;
}

class HeapOfLists : public Heap {
 protected:
  static constexpr u32 lists = 64;

  buffer<Node*> empty_lists() const { return filled<Node*>(lists, nullptr); }
  void add(buffer<Node*>& heads, u32 count, u32 bytes = sizeof(Node), u32 first_lists = lists) const {
    q.launch<grow>(threads(first_lists, first_lists), heads.data(), count, bytes);
  }
  u32 drain(buffer<Node*>& heads) const {
    buffer<u32> sums(q, lists);
    q.launch<sum_and_free>(threads(lists, lists), heads.data(), sums.data());
    const std::vector<u32> found = q.read(sums);
    return std::accumulate(found.begin(), found.end(), 0U);
  }
};
WEFT_INSTANTIATE_TEST_SUITE(HeapOfLists);

TEST_P(HeapOfLists, CanBeNineTenthsFullOfBlocksOfAnySize) {
  for (const u32 block : {32U, 512U, 1536U, heap_bytes / 100}) {
    buffer<Node*> heads = empty_lists();
    const u32 count = heap_bytes / 10 * 9 / block / lists;
    add(heads, count, block - 16);
    EXPECT_EQ(drain(heads), lists * (count * (count + 1) / 2)) << block;
  }
}

TEST_P(HeapOfLists, FindsRoomForAHugeBlockBetweenOthers) {
  buffer<Node*> heads = empty_lists();
  add(heads, 3);
  add(heads, 1, 2000);
  add(heads, 1, heap_bytes / 4 * 3, 1);
  EXPECT_EQ(drain(heads), lists * 7 + 1);
}

TEST_P(HeapOfLists, ExhaustionFreesOnlyTheFailedLaunchesBlocks) {
  buffer<Node*> kept = empty_lists(), lost = empty_lists();
  add(kept, 10);
  for (const u32 bytes : {100U, 5000U, UINT32_MAX}) {
    add(lost, 100'000, bytes);
    add(lost, 100'000, bytes);
    EXPECT_TRUE(fails_with({"the heap is exhausted", "heap_test.cpp:", "4194304 bytes", "set_heap_size"}));
  }
  add(kept, 100, 400);
  EXPECT_EQ(drain(kept), lists * (55 + 5050));
}

TEST_P(HeapOfLists, AFailedRunOfAGraphKeepsTheBlocksOfEarlierRuns) {
  buffer<Node*> heads = empty_lists(), kept = empty_lists();
  const graph work(q, [&] {
    q.fill(heads, static_cast<Node*>(nullptr));
    add(heads, 80, 496);
  });
  work.replay();
  q.copy(heads, kept);
  work.replay();
  EXPECT_TRUE(fails_with({"the heap is exhausted"}));
  EXPECT_EQ(drain(kept), lists * 3240);
  work.replay();
  EXPECT_EQ(drain(heads), lists * 3240);
  GetParam().set_heap_size(2 * heap_bytes);
  EXPECT_TRUE(throws(errc::invalid_argument, {"resized"}, [&] { work.replay(); }));
}

TEST_P(HeapOfLists, TuningTrialsLeaveNoBlocks) {
  buffer<Node*> heads = empty_lists();
  const auto start = [](Node** all) { all[global_id().x] = new Node{nullptr, 1}; };
  launch_fastest(q, {lists}, candidate(threads(lists, 16), start, heads.data()),
                 candidate(threads(lists, 32), start, heads.data()));
  EXPECT_EQ(drain(heads), lists);
}

TEST_P(HeapOfLists, CannotBeResizedWhileItHasBlocks) {
  SKIP_ON_CHECK("its blocks do not move");
  buffer<Node*> heads = empty_lists();
  add(heads, 1);
  EXPECT_TRUE(throws(errc::invalid_argument, {"2048 bytes"}, [&] { GetParam().set_heap_size(2 * heap_bytes); }));
  EXPECT_EQ(drain(heads), lists);
}

TEST_P(HeapOfLists, FreeingTwiceFails) {
  buffer<Node*> heads = empty_lists(), copies = empty_lists();
  add(heads, 1);
  q.copy(heads, copies);
  drain(heads);
  EXPECT_TRUE(throws(errc::kernel_failed, {"free", "heap_test.cpp:"}, [&] { drain(copies); }));
}

TEST_P(HeapOfLists, APointerIntoABufferIsNoBlock) {
  // On opencl a kernel can reach the buffers in the heap's own chunk of the pool, and this one is too large for that.
  buffer<Node> node(q, 3 << 20);
  q.fill(node.span().first(1), Node{nullptr, 1});
  const char* const why = GetParam().has(feature::stored_pointers) ? "not allocated" : "must point into the heap";
  buffer<Node*> heads = filled(lists, node.data());
  EXPECT_TRUE(throws(errc::kernel_failed, {why}, [&] { drain(heads); }));
}

TEST_P(Heap, OnlyNothrowNewReturnsNull) {
  const auto sizes = tabulate_on_device(2, [](u32 i) {
    const std::unique_ptr<char[]> block(new (std::nothrow) char[8 + i * heap_bytes]);
    return misalignment(block.get(), SIZE_MAX) != 0 ? 1 : 0;
  });
  EXPECT_EQ(sizes, (std::vector{1, 0}));
}

}  // namespace
}  // namespace weft_test

// NOLINTEND(cppcoreguidelines-no-malloc, clang-analyzer-*, bugprone-suspicious-realloc-usage)
