// Buffers, and the copies and fills that need no kernel.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Buffers);
SUITE_ON_EVERY_DEVICE(Copies);
SUITE_ON_EVERY_DEVICE(Fills);

template <class Buffer>
concept gives_span = requires { std::declval<Buffer>().span(); };
template <class Buffer>
concept gives_data = requires { std::declval<Buffer>().data(); };

static_assert(gives_span<buffer<int>&> && !gives_span<buffer<int>> && !gives_span<const buffer<int>>);
static_assert(gives_data<buffer<int>&> && !gives_data<buffer<int>> && !gives_data<const buffer<int>>);
static_assert(std::is_same_v<decltype(std::declval<const buffer<int>&>().span()), std::span<const int>>);
static_assert(std::is_same_v<decltype(std::declval<const buffer<int>&>().data()), const int*>);
static_assert(!std::is_convertible_v<const buffer<int>&, std::span<int>>);
static_assert(!std::is_copy_constructible_v<buffer<int>> && !std::is_copy_assignable_v<buffer<int>>);
static_assert(std::is_nothrow_move_constructible_v<buffer<int>> && std::is_nothrow_move_assignable_v<buffer<int>>);
static_assert(std::is_base_of_v<std::runtime_error, error>);

TEST_P(Buffers, DescribeTheirElements) {
  buffer<float> data(q, 37);
  EXPECT_EQ(data.size(), 37U);
  EXPECT_EQ(data.size_bytes(), 148U);
  EXPECT_FALSE(data.empty());
  EXPECT_EQ(data.span().data(), data.data());
  EXPECT_EQ(data.span().size(), 37U);
}

TEST_P(Buffers, CopyAnyContiguousHostRange) {
  const std::vector<int> expected = {4, 5, 6};
  const int plain[] = {4, 5, 6};
  EXPECT_EQ(q.read(buffer(q, expected)), expected);
  EXPECT_EQ(q.read(buffer(q, plain)), expected);
  EXPECT_EQ(q.read(buffer(q, std::array{4, 5, 6})), expected);
  EXPECT_EQ(q.read(buffer(q, std::span(plain))), expected);
  EXPECT_EQ(q.read(buffer(q, std::string("ab"))), (std::vector{'a', 'b'}));
}

TEST_P(Buffers, HoldBools) {
  buffer flags(q, std::array{true, false, false, true, true});
  q.for_each(2, [flags = flags.span()](std::size_t i) { flags[i] = !flags[i]; });
  EXPECT_EQ(q.read(flags), (std::vector{false, true, false, true, true}));
}

TEST_P(Buffers, HoldPairsAndTuples) {
  EXPECT_TRUE(matches_host([](u32 i) { return std::pair{static_cast<u8>(i), scramble_wide(i)}; }));
  EXPECT_TRUE(matches_host([](u32 i) { return std::tuple{i % 2 == 0, static_cast<float>(i), static_cast<u16>(i)}; }));
}

TEST_P(Buffers, HoldElementsWithNoDefaultConstructorOrAssignment) {
  struct Ticket {
    explicit Ticket(int given) : number(given) {}
    bool operator==(const Ticket&) const = default;
    const int number;
  };
  const std::vector tickets = {Ticket(3), Ticket(1), Ticket(4)};
  EXPECT_EQ(q.read(buffer(q, tickets)), tickets);
  EXPECT_EQ(q.read(filled(2, Ticket(9))), std::vector(2, Ticket(9)));
}

TEST_P(Buffers, AlignTheirElements) {
  struct alignas(256) Aligned {
    int value;
  };
  const buffer<char> before(q, 3);
  const buffer<Aligned> data(q, 2);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(data.data()) % 256, 0U);
}

TEST_P(Buffers, EmptyOnesAreValidEverywhere) {
  buffer<int> unset, sized(q, 0), copied(q, std::vector<int>());
  std::vector<int> nothing;
  for (buffer<int>* empty : {&unset, &sized, &copied}) {
    EXPECT_TRUE(empty->empty());
    EXPECT_TRUE(empty->span().empty());
    q.fill(*empty, 1);
    q.copy(*empty, nothing);
    q.copy_async(nothing, *empty);
    q.copy(*empty, sized);
    EXPECT_TRUE(q.read(*empty).empty());
  }
}

TEST_P(Buffers, MovingLeavesTheSourceEmpty) {
  const auto words = random_words(50);
  buffer first(q, words);
  const u32* const address = first.data();
  buffer second = std::move(first);
  buffer third = filled(9, 1U);
  third = std::move(second);
  // NOLINTBEGIN(bugprone-use-after-move): the interface says what is left
  EXPECT_TRUE(first.empty() && second.empty());
  EXPECT_TRUE(first.data() == nullptr && second.data() == nullptr);
  // NOLINTEND(bugprone-use-after-move)
  EXPECT_EQ(third.data(), address);
  EXPECT_EQ(q.read(third), words);
}

TEST_P(Buffers, SurviveMovingToThemselves) {
  buffer data = filled(3, 8);
  buffer<int>& alias = data;
  data = std::move(alias);
  EXPECT_EQ(q.read(data), std::vector(3, 8));
}

TEST_P(Buffers, OutliveTheirQueue) {
  buffer<u32> data;
  {
    const queue brief(q.device());
    data = buffer<u32>(brief, 1000);
    keep_busy(brief);
    brief.fill(data, 6U);
  }
  EXPECT_TRUE(compare(q.read(data), std::vector(1000, 6U)));
}

TEST_P(Buffers, MayBeDestroyedWithWorkPending) {
  const auto words = random_words(5000);
  buffer<u32> result(q, words.size());
  {
    const buffer source(q, words);
    keep_busy(q);
    q.copy(source, result);
  }
  const buffer successor = filled(words.size(), 0U);
  EXPECT_TRUE(compare(q.read(result), words));
  EXPECT_TRUE(compare(q.read(successor), std::vector(words.size(), 0U)));
}

TEST_P(Buffers, AreNotReusedWhileAnotherQueueNeedsThem) {
  const queue reader(q.device());
  for (const std::size_t size : {100, 5000, 1 << 22}) {
    buffer<u32> result(reader, size);
    {
      const buffer source = filled(size, 5U);
      reader.wait(q.record());
      keep_busy(reader);
      reader.copy(source, result);
    }
    std::array<buffer<u32>, 3> successors;
    for (buffer<u32>& successor : successors) successor = filled(size, 0U);
    q.wait();
    EXPECT_TRUE(compare(reader.read(result), std::vector(size, 5U)));
  }
}

TEST_P(Buffers, ANewOneIsSafeFromADestroyedOnesWorkOnAnyQueue) {
  constexpr std::size_t size = 1 << 21;  // The pool reuses so large a one at once, where it can.
  const auto check = [&](const std::function<queue()>& writer) {
    {
      buffer<u32> doomed(q, size);
      keep_busy(q, 1U << 23);
      q.fill(doomed, 2U);
    }
    buffer<u32> fresh(q, size);
    const std::vector ones(1000, 1U);
    writer().copy(ones, fresh.span().first(ones.size()));
    return compare(q.read(fresh.span().first(ones.size())), ones);
  };
  EXPECT_TRUE(check([&] { return queue(q.device()); })) << "a later queue";
  if (const std::optional<device> other = another_device())
    EXPECT_TRUE(check([&] { return queue(*other); })) << "another device's queue";
  const queue second(q.device());
  EXPECT_TRUE(check([&]() -> const queue& { return second; })) << "an earlier queue";
}

TEST_P(Buffers, AStaleSpanDoesNotReachTheirSuccessor) {
  for (const std::size_t size : {1000, 1 << 20, 3 << 20}) {
    buffer data = filled(size, 0);
    const std::span<int> stale = data.span().first(1000);
    data = {};
    q.wait();
    data = filled(size, 1);
    // The `check` device leaves it to the access, to give the line.
    const errc refusal = q.device().target() == target::check ? errc::kernel_failed : errc::invalid_argument;
    EXPECT_TRUE(throws(refusal, {"destroyed"}, [&] {
      q.for_each(stale.size(), [stale](std::size_t i) { stale[i] = 9; });
      q.wait();
    })) << size;
    EXPECT_TRUE(compare(q.read(data.span().first(1000)), std::vector(1000, 1)));
  }
}

TEST_P(Buffers, NeverOverlapAsTheyComeAndGoOnTwoQueues) {
  const std::array queues = {q, queue(q.device())};
  std::array<buffer<u32>, 16> live;
  std::array<u32, 16> marks = {};
  for (u32 step = 0; step < 600; ++step) {
    const u32 slot = scramble(step) % live.size();
    const queue& owner = queues[slot % 2];
    if (step % 3 == 0) ASSERT_TRUE(compare(owner.read(live[slot]), std::vector(live[slot].size(), marks[slot])));
    live[slot] = buffer<u32>(owner, scramble(~step) % (1U << step % 17));
    marks[slot] = step;
    owner.fill(live[slot], step);
  }
}

TEST_P(Buffers, RefuseANegativeSize) {
  EXPECT_TRUE(throws(errc::invalid_argument, {"-1", "outside the range"}, [&] { buffer<int>(q, -1); }));
}

TEST_P(Buffers, RefuseASizeThatOverflows) {
  // The product wraps to 8 bytes.
  EXPECT_TRUE(throws(errc::invalid_argument, {"overflows", std::to_string(SIZE_MAX)},
                     [&] { buffer<u64>(q, SIZE_MAX / 8 + 2); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Buffers, ReportMoreMemoryThanTheDeviceHas) {
  const buffer kept = filled(10, 3);
  for (const std::size_t bytes : {std::size_t{limits().memory_bytes} + 1, SIZE_MAX - 1, SIZE_MAX})
    EXPECT_TRUE(throws(errc::out_of_memory,
                       {std::to_string(bytes), std::to_string(limits().memory_bytes), q.device().name()},
                       [&] { buffer<char>(q, bytes); }));
  EXPECT_EQ(q.read(kept), std::vector(10, 3));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Buffers, ReportExhaustionAndRecover) {
  SKIP_UNLESS_FULL("it takes all of the device's memory");
  if (is_software_driver()) GTEST_SKIP() << "this driver would take the host's memory until the system killed it";
  if (GetParam().target() == target::webgpu) GTEST_SKIP() << "WebGPU does not tell the size of the device's memory";
  const buffer kept = filled(10, 3);
  const std::size_t share = limits().memory_bytes / 16;
  std::vector<buffer<char>> hoard;
  EXPECT_TRUE(throws(errc::out_of_memory, {"out of memory", std::to_string(share)}, [&] {
    while (hoard.size() <= 16) hoard.emplace_back(q, share);
  }));
  ASSERT_GE(hoard.size(), 2U);
  hoard.clear();
  EXPECT_EQ(buffer<char>(q, 2 * share).size(), 2 * share);
  EXPECT_EQ(q.read(kept), std::vector(10, 3));
}

TEST_P(Buffers, OfAnotherDeviceAreRefused) {
  const std::optional<device> other = another_device();
  if (!other) GTEST_SKIP() << "it needs a second device";
  const queue there(*other);
  buffer foreign(there, std::vector(8, 1));
  buffer local = filled(8, 2);
  const auto refused = [&](const std::function<void()>& call) {
    return throws(errc::invalid_argument, {"another device", other->name(), q.device().name()}, call);
  };
  EXPECT_TRUE(refused([&] { q.fill(foreign, 0); }));
  EXPECT_TRUE(refused([&] { q.for_each(8, [out = foreign.span()](std::size_t i) { out[i] = 0; }); }));
  EXPECT_EQ(there.read(foreign), std::vector(8, 1));
  EXPECT_EQ(q.read(local), std::vector(8, 2));
}

TEST_P(Copies, GoInEveryDirection) {
  for (const std::size_t size : {1, 3, 1000, 3'000'001}) {
    const auto words = random_words(size);
    buffer<u32> first(q, size), second(q, size);
    std::vector<u32> back(size), again(size);
    q.copy(words, first);
    q.copy(first, second);
    q.copy(second, back);
    q.copy(back, again);
    EXPECT_TRUE(compare(again, words));
  }
}

TEST_P(Copies, TouchOnlyTheirSlice) {
  constexpr u32 size = 700;
  const auto bytes = tabulate(size, [](u32 i) { return static_cast<u8>(scramble(i)); });
  const buffer source(q, bytes);
  buffer target = filled<u8>(size, 0);
  std::vector<u8> model(size);
  for (u32 step = 0; step < 100; ++step) {
    const u32 count = scramble(3 * step) % 300, from = scramble(3 * step + 1) % 400, to = scramble(3 * step + 2) % 400;
    const std::span<const u8> origin = step % 2 == 0 ? source.span() : std::span(bytes);
    q.copy(origin.subspan(from, count), target.span().subspan(to, count));
    std::copy_n(&bytes[from], count, &model[to]);
    ASSERT_TRUE(compare(q.read(target), model)) << "after step " << step;
  }
  EXPECT_EQ(q.read(target.span().subspan(333, 5)), std::vector(&model[333], &model[338]));
}

TEST_P(Copies, HaveFinishedWithTheHostRangeOnReturn) {
  std::vector host(100'000, 1);
  buffer<int> data(q, host.size());
  keep_busy(q);
  q.copy(host, data);
  std::ranges::fill(host, 2);
  keep_busy(q);
  q.copy(data, host);
  EXPECT_TRUE(compare(host, std::vector(host.size(), 1)));
}

TEST_P(Copies, AsynchronousOnesAreDoneAtAWaitOrAnEvent) {
  const auto words = random_words(100'000);
  std::vector<u32> before(words.size()), after(words.size());
  buffer<u32> data(q, words.size());
  keep_busy(q);
  q.copy_async(words, data);
  q.copy_async(data, before);
  const event copied = q.record();
  q.fill(data, 9U);
  q.copy_async(data, after);
  copied.wait();
  EXPECT_TRUE(compare(before, words));
  q.wait();
  EXPECT_TRUE(compare(after, std::vector(words.size(), 9U)));
}

TEST_P(Copies, AsynchronousOnesKeepTheirOrderThroughAHostRange) {
  buffer first = filled(50'000, 4), second = filled(50'000, 0);
  std::vector<int> relay(first.size());
  keep_busy(q);
  q.copy_async(first, relay);
  q.copy_async(relay, second);
  EXPECT_TRUE(compare(q.read(second), std::vector(first.size(), 4)));
}

TEST_P(Copies, RefuseUnequalSizes) {
  buffer small = filled(17, 1), large = filled(23, 2);
  std::vector host(23, 3);
  EXPECT_TRUE(throws(errc::invalid_argument, {"17", "23", "equal"}, [&] { q.copy(small, large); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"17", "23", "equal"}, [&] { q.copy(host, small); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"17", "23", "equal"}, [&] { q.copy_async(small, host); }));
  EXPECT_EQ(q.read(small), std::vector(17, 1));
  EXPECT_EQ(q.read(large), std::vector(23, 2));
  EXPECT_EQ(host, std::vector(23, 3));
}

TEST_P(Copies, RefuseASpanThatOverrunsItsBuffer) {
  buffer data = filled(10, 1);
  const std::span overrun(data.data() + 5, 6);
  EXPECT_TRUE(throws(errc::invalid_argument, {"past the end", "24", "20"}, [&] { q.read(overrun); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"past the end"}, [&] { q.copy(std::vector(6, 0), overrun); }));
  EXPECT_TRUE(throws(errc::invalid_argument, {"past the end"}, [&] { q.fill(overrun, 0); }));
  EXPECT_EQ(q.read(data), std::vector(10, 1));
}

TEST_P(Copies, WithinABufferMustNotOverlap) {
  buffer data(q, std::array{1, 2, 3, 4});
  EXPECT_TRUE(throws(errc::invalid_argument, {"overlap"}, [&] { q.copy(data.span().first(3), data.span().last(3)); }));
  q.copy(data, data);
  q.copy(data.span().first(2), data.span().last(2));
  EXPECT_EQ(q.read(data), (std::vector{1, 2, 1, 2}));
}

TEST_P(Copies, RefuseADestroyedBuffer) {
  std::span<int> stale;
  {
    buffer data = filled(10, 1);
    stale = data.span();
  }
  EXPECT_TRUE(throws(errc::invalid_argument, {"destroyed"}, [&] { q.read(stale); }));
  EXPECT_TRUE(still_works(q));
}

template <std::size_t Bytes> void check_fills_of_slices(const queue& q) {
  SCOPED_TRACE(std::to_string(Bytes) + "-byte elements");
  using Element = std::array<u8, Bytes>;
  constexpr u32 size = 40'000 / Bytes + 7;
  std::vector<Element> model(size);
  buffer data(q, model);
  for (u32 step = 0; step < 12; ++step) {
    // Elements that repeat every 1, 2 or 4 bytes may take another path than the rest.
    const u32 period = step % 4 == 3 ? Bytes : 1U << step % 4;
    Element value;
    for (u32 i = 0; i < Bytes; ++i) value[i] = static_cast<u8>(scramble(step * 8191 + i % period));
    const u32 first = scramble(step) % size, count = scramble(~step) % (size - first + 1);
    q.fill(data.span().subspan(first, count), value);
    std::fill_n(&model[first], count, value);
    ASSERT_TRUE(q.read(data) == model) << count << " elements from " << first << ", with period " << period;
  }
}

TEST_P(Fills, SetSlicesOfAnyElementSize) {
  check_fills_of_slices<1>(q);
  check_fills_of_slices<2>(q);
  check_fills_of_slices<3>(q);
  check_fills_of_slices<4>(q);
  check_fills_of_slices<6>(q);
  check_fills_of_slices<8>(q);
  check_fills_of_slices<12>(q);
  check_fills_of_slices<257>(q);
  check_fills_of_slices<5001>(q);
}

TEST_P(Fills, SetALargeBuffer) {
  constexpr u64 value = 0x0123456789abcdef;
  EXPECT_TRUE(compare(q.read(filled(3'000'001, value)), std::vector(3'000'001, value)));
}

TEST_P(Fills, TakeTheirValueAtTheCall) {
  buffer<u64> data(q, 100);
  u64 value = 0x100000002;
  keep_busy(q);
  q.fill(data, value);
  const u64 given = std::exchange(value, 0);
  EXPECT_EQ(q.read(data), std::vector(100, given));
}

TEST_P(Fills, RefuseAHostRange) {
  std::vector host(4, 1);
  EXPECT_TRUE(throws(errc::invalid_argument, {"host memory"}, [&] { q.fill(host, 0); }));
  EXPECT_EQ(host, std::vector(4, 1));
}

}  // namespace
}  // namespace weft_test
