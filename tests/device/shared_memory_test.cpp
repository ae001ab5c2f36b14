// Shared memory and barriers.
#include "fixture.hpp"

#include <array>
#include <bit>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(SharedMemory);
SUITE_ON_EVERY_DEVICE(Barriers);

constexpr grid one_thread = {.groups = {1}, .group_size = {1}};

int& helper_object() { return shared<int>(); }
template <int Instance> int& instance_object() { return shared<int>(); }

/// Each thread's value goes to the one opposite, through `scratch`.
void reverse_through(std::span<u32> scratch, u32* data) {
  u32* const mine = data + group_id().x * scratch.size();
  for (u32 i = group::rank(); i < scratch.size(); i += group::size()) scratch[i] = mine[i];
  group::barrier();
  for (u32 i = group::rank(); i < scratch.size(); i += group::size()) mine[i] = scratch[scratch.size() - 1 - i];
}

void reverse_through_dynamic(u32* data) { reverse_through(dynamic_shared<u32>(), data); }
template <u32 Words> void reverse_through_static(u32* data) { reverse_through(shared<u32[Words]>(), data); }

template <auto Kernel> testing::AssertionResult reverses(const queue& q, u32 words, const grid& shape) {
  const auto input = random_words(words * shape.groups.x);
  buffer data(q, input);
  q.launch<Kernel>(shape, data);
  return compare(q.read(data),
                 tabulate(input.size(), [&](u32 i) { return input[i - i % words + words - 1 - i % words]; }));
}

TEST_P(SharedMemory, EachGroupHasItsOwn) {
  for (const extent shape : group_shapes())
    EXPECT_TRUE(reverses<reverse_through_static<1500>>(q, 1500, {.groups = {9}, .group_size = shape}))
        << describe(shape);
}

TEST_P(SharedMemory, EachCallSiteAndTemplateInstanceIsOneObject) {
  buffer<int> out(q, 7);
  q.launch(one_thread, [out = out.data()] {
    int &first = shared<int>(), &second = shared<int>();
    first = 1;
    second = 2;
    helper_object() = 3;
    helper_object() += 30;
    instance_object<1>() = 4;
    instance_object<2>() = 5;
    const auto generic = [](auto) -> int& { return shared<int>(); };
    generic('a') = 6;
    generic(1.F) = 7;
    group::barrier();
    const int values[] = {first,        second,      helper_object(), instance_object<1>(), instance_object<2>(),
                          generic('b'), generic(2.F)};
    for (int i = 0; i < 7; ++i) out[i] = values[i];
  });
  EXPECT_EQ(q.read(out), (std::vector{1, 2, 33, 4, 5, 6, 7}));
}

TEST_P(SharedMemory, ACallSiteInAnUnrolledLoopIsOneObject) {
  buffer<int> out(q, 1);
  q.launch(one_thread, [out = out.data()] {
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) {
      int& total = shared<int>();
      total = turn == 0 ? 100 : total + turn;
      *out = total;
    }
  });
  EXPECT_EQ(q.read(out)[0], 106);
}

TEST_P(SharedMemory, NoConstructorRuns) {
  struct Counter {
    int value = 0;
  };
  buffer<int> out(q, 1);
  q.launch(one_thread, [out = out.data()] {
    const auto counter = []() -> Counter& { return shared<Counter>(); };
    counter().value = 5;
    *out = counter().value;
  });
  EXPECT_EQ(q.read(out)[0], 5);
}

TEST_P(SharedMemory, ObjectsAreAlignedAndApart) {
  struct alignas(256) Aligned {
    u32 words[64];
  };
  buffer<u32> out(q, 64);
  q.launch({.groups = {1}, .group_size = {64}, .shared_bytes = 64 * sizeof(u64)}, [out = out.data()] {
    auto& bytes = shared<u8[67]>();
    auto& aligned = shared<Aligned>();
    auto& halves = shared<u16[65]>();
    const std::span rest = dynamic_shared<u64>();
    const u32 mine = local_id().x, other = 63 - mine;
    bytes[mine] = mine;
    aligned.words[mine] = mine << 8;
    halves[mine] = mine;
    rest[mine] = u64{mine} << 56;
    group::barrier();
    out[mine] = bytes[other] + aligned.words[other] + (halves[other] << 16) + (rest[other] >> 32) +
                reinterpret_cast<std::uintptr_t>(&aligned) % 256;
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(64, [](u32 i) { return (63 - i) * 0x01010101; })));
}

TEST_P(SharedMemory, MayBePunnedWithoutNarrowStoresRacing) {
  buffer<u32> out(q, 32);
  q.launch(threads(128, 128), [out = out.data()] {
    auto& floats = shared<float[32]>();
    const u32 i = local_id().x;
    reinterpret_cast<u8*>(floats)[i] = i;
    group::barrier();
    if (i >= 32) return;
    floats[i] = -floats[i];
    out[i] = reinterpret_cast<u32*>(floats)[i];
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(32, [](u32 i) { return (0x03020100 + i * 0x04040404) ^ 0x80000000; })));
}

TEST_P(SharedMemory, DynamicHasTheSizeOfTheLaunch) {
  for (const u32 words : {1, 33, 4000})
    EXPECT_TRUE(
        reverses<reverse_through_dynamic>(q, words, {.groups = {5}, .group_size = {50}, .shared_bytes = 4 * words}));
}

TEST_P(SharedMemory, DynamicCallsAlias) {
  buffer<u32> out(q, 3);
  const auto kernel = [out = out.data()] {
    out[0] = dynamic_shared<u8>().size();
    out[1] = dynamic_shared<u32>().size();
    if (dynamic_shared<u32>().empty()) return;
    dynamic_shared<float>()[1] = 1.F;
    out[2] = dynamic_shared<u32>()[1];
  };
  q.launch({.groups = {1}, .group_size = {1}, .shared_bytes = 11}, kernel);
  EXPECT_EQ(q.read(out), (std::vector{11U, 2U, std::bit_cast<u32>(1.F)}));
  q.launch(one_thread, kernel);
  EXPECT_EQ(q.read(out.span().first(2)), (std::vector{0U, 0U}));
}

TEST_P(SharedMemory, DynamicMayBeAllThatTheDeviceHas) {
  const u32 words = limits().max_shared_bytes / 4;
  EXPECT_TRUE(
      reverses<reverse_through_dynamic>(q, words, {.groups = {3}, .group_size = {128}, .shared_bytes = 4 * words}));
}

TEST_P(SharedMemory, StaticMayPass48Kilobytes) {
  constexpr u32 words = 15'000;
  if (limits().max_shared_bytes < 4 * words) GTEST_SKIP() << "the device has only " << limits().max_shared_bytes;
  EXPECT_TRUE(reverses<reverse_through_static<words>>(q, words, threads(3 * 128, 128)));
}

TEST_P(SharedMemory, MoreThanTheDeviceHasThrows) {
  const u32 most = limits().max_shared_bytes;
  buffer<u32> data(q, 1 << 18);
  const auto refused = [&](const std::function<void()>& launch) {
    return throws(errc::invalid_argument, {"shared memory", std::to_string(most)}, launch);
  };
  for (const u64 bytes : {u64{most} + 1, u64{1} << 32, UINT64_MAX})
    EXPECT_TRUE(refused(
        [&] { q.launch<reverse_through_dynamic>({.groups = {1}, .group_size = {1}, .shared_bytes = bytes}, data); }));
  EXPECT_TRUE(refused(
      [&] { q.launch<reverse_through_static<1500>>({.groups = {1}, .group_size = {1}, .shared_bytes = most}, data); }));
  // More than any cache, which is what a CPU driver reports.
  EXPECT_TRUE(refused([&] { q.launch<reverse_through_static<1 << 26>>(one_thread, data); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Barriers, OrderGlobalMemoryInALoop) {
  const auto rotate = [](u32* data, u32 turns) {
    u32* const ring = data + group_id().x * group::size();
    for (u32 turn = 0; turn < turns; ++turn) {
      const u32 next = ring[(group::rank() + 1) % group::size()];
      group::barrier();
      ring[group::rank()] = next;
      group::barrier();
    }
  };
  for (const extent shape : group_shapes()) {
    const u32 size = volume(shape);
    const auto input = random_words(3 * size);
    buffer data(q, input);
    q.launch({.groups = {3}, .group_size = shape}, rotate, data, 11);
    EXPECT_TRUE(compare(q.read(data), tabulate(3 * size, [&](u32 i) { return input[i - i % size + (i + 11) % size]; })))
        << describe(shape);
  }
}

TEST_P(Barriers, WaitForThreadsThatTookDifferentWaysIntoALoop) {
  const auto steps = [](u32 x) {
    u32 fuel = 7;
    if (x % 3 == 0) goto middle;
  top:
    x = x * 5 + 1;
  middle:
    x = scramble(x) / (fuel + 1);
    if (x % 2 != 0 && fuel-- != 0) goto top;
    return x;
  };
  constexpr u32 size = 64, turns = 5;
  buffer<u32> out(q, size);
  q.launch(
      threads(size, size),
      [steps](u32* result, u32 count) {
        auto& slots = shared<u32[size]>();
        const u32 i = local_id().x;
        u32 value = i;
        for (u32 turn = 0; turn < count; ++turn) {
          slots[i] = steps(value);
          group::barrier();
          value = slots[size - 1 - i];
          group::barrier();
        }
        result[i] = value;
      },
      out, turns);
  EXPECT_TRUE(compare(q.read(out), tabulate(size, [&](u32 i) {
                        u32 value = turns % 2 == 0 ? i : size - 1 - i;
                        for (u32 turn = 0; turn < turns; ++turn) value = steps(value);
                        return value;
                      })));
}

TEST_P(Barriers, StayWholeBetweenTwoTestsOfOneCondition) {
  // Jump threading would copy the barrier into both arms, and so split the group.
  buffer<u32> out(q, 100);
  q.launch(threads(100, 100), [out = out.data()] {
    auto& slots = shared<u32[100]>();
    const u32 i = local_id().x;
    const bool odd = i % 2 != 0;
    if (odd) slots[i] = scramble(i);
    group::barrier();
    if (odd) {
      out[i] = 0;
    } else {
      out[i] = slots[99 - i];
    }
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(100, [](u32 i) { return i % 2 != 0 ? 0 : scramble(99 - i); })));
}

TEST_P(Barriers, MayDifferBetweenGroupsAndKeepPrivateArrays) {
  buffer<u32> out(q, 6 * 40);
  q.launch(threads(out.size(), 40), [out = out.data()] {
    auto& announced = shared<u32>();
    std::array<u32, 8> heard = {};
    for (u32 turn = 0; turn < group_id().x; ++turn) {
      if (local_id().x == turn) announced = turn + 1;
      group::barrier();
      heard[(turn + local_id().x) % 8] = announced * local_id().x;
      group::barrier();
    }
    u32 sum = 0;
    for (const u32 value : heard) sum += value;
    out[global_id().x] = sum;
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(out.size(), [](u32 i) { return i % 40 * (i / 40 * (i / 40 + 1) / 2); })));
}

}  // namespace
}  // namespace weft_test
