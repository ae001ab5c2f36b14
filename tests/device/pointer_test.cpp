// Pointers inside arguments and buffers: which pass, and which are refused before they can fault.
#include "fixture.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <variant>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Pointers);
SUITE_ON_EVERY_DEVICE(UnusedPointers);
SUITE_ON_EVERY_DEVICE(StrayPointers);
SUITE_ON_EVERY_DEVICE(StoredPointers);

testing::AssertionResult refuses_host_pointer(const std::function<void()>& launch) {
  return throws(errc::invalid_argument, {"host memory", "by reference", "`this`"}, launch);
}

/// Sums one of eight spans for each index, so no single offset in the block is the pointer.
struct SumOfEach {
  void operator()(std::size_t i) const { out[i] = std::accumulate(parts[i].begin(), parts[i].end(), 0); }

  std::array<std::span<const int>, 8> parts;
  int* out;
};

struct AddOptional {
  void operator()(std::size_t i) const { out[i] += extra ? (*extra)[i] : -1; }

  std::optional<std::span<const int>> extra;
  int* out;
};

struct ReadEither {
  void operator()(std::size_t i) const {
    out[i] = std::holds_alternative<float>(source) ? *std::get_if<float>(&source) : (*std::get_if<float*>(&source))[i];
  }

  std::variant<float, float*> source;
  float* out;
};

struct ReadIfFlagged {
  void operator()(std::size_t i) const { out[i] = use_source ? source[i] : -1; }

  bool use_source;
  const int* source;
  int* out;
};

TEST_P(Pointers, PassInsideNestedStructures) {
  struct Inner {
    char tag;
    std::pair<int, const int*> scaled;
  };
  struct Outer {
    Inner inner[2];
    std::span<int> out;
  };
  const buffer first(q, std::array{1, 2, 3}), second(q, std::array{10, 20, 30, 40});
  buffer out = filled(5, 0);
  const Outer outer = {{{'a', {2, first.data()}}, {'b', {3, second.data() + 1}}}, out.span().subspan(1, 3)};
  q.for_each(3, [outer](std::size_t i) {
    for (const Inner& inner : outer.inner) outer.out[i] += inner.scaled.first * inner.scaled.second[i];
  });
  EXPECT_EQ(q.read(out), (std::vector{0, 62, 94, 126, 0}));
}

TEST_P(Pointers, EachInAnArrayMustLeadToABuffer) {
  const buffer first(q, std::array{1}), second(q, std::array{2});
  const int on_host = 0;
  const std::array<const int*, 3> sources{first.data(), second.data(), &on_host};
  EXPECT_TRUE(throws(errc::invalid_argument, {"host memory"},
                     [&] { tabulate_on_device(3, [sources](u32 i) { return *sources[i]; }); }));
}

TEST_P(Pointers, PassInAnArrayIndexedAtRunTime) {
  std::array<buffer<int>, 8> sources;
  buffer<int> out(q, 8);
  SumOfEach kernel = {{}, out.data()};
  for (int i = 0; i < 8; ++i) {
    sources[i] = filled(i, 10);
    kernel.parts[i] = sources[i].span();
  }
  q.for_each(8, kernel);
  EXPECT_EQ(q.read(out), (std::vector{0, 10, 20, 30, 40, 50, 60, 70}));
}

TEST_P(Pointers, MayBeOnePastTheEnd) {
  // Sizes that fill a whole allocation, so that the end could be taken for the next buffer's start.
  for (const int size : {1, 64, 1024, 1 << 19}) {
    buffer data = filled(size, 1), neighbour = filled(size, 2);
    q.for_each(1, [begin = data.data(), end = data.data() + size](std::size_t) { end[-1] = end - begin; });
    EXPECT_EQ(q.read(data.span().last(1))[0], size);
    EXPECT_TRUE(compare(q.read(neighbour), std::vector(size, 2)));
  }
}

TEST_P(Pointers, MayAlias) {
  buffer data = filled(2, 1);
  q.for_each(1, [first = data.data(), second = data.data()](std::size_t) {
    first[0] = 5;
    second[0] += 2;
    first[1] = first[0];
  });
  EXPECT_EQ(q.read(data), (std::vector{7, 7}));
}

TEST_P(Pointers, NeedOnlyTheirElementsAlignment) {
  const std::vector<u32> words = random_words(260);
  const buffer in(q, words);
  for (const u32 start : {0, 1, 2, 4}) {
    const auto sums_at = [](const u32* p) {
      return [p](u32 i) { return p[i * 4] + p[i * 4 + 1] * 3 + p[i * 4 + 2] * 5 + p[i * 4 + 3] * 7; };
    };
    EXPECT_EQ(tabulate_on_device(64, sums_at(in.data() + start)), tabulate(64, sums_at(words.data() + start)));
  }
}

TEST_P(Pointers, MayBeChosenAndSwappedInTheKernel) {
  buffer even = filled(4, 0), odd = filled(4, 100);
  q.for_each(4, [even = even.data(), odd = odd.data()](std::size_t i) {
    int *from = even, *to = odd;
    for (std::size_t step = 0; step < i; ++step) {
      to[i] = from[i] + 1;
      std::swap(from, to);
    }
  });
  EXPECT_EQ(q.read(even), (std::vector{0, 0, 2, 2}));
  EXPECT_EQ(q.read(odd), (std::vector{100, 1, 1, 3}));
}

TEST_P(Pointers, MayBeCastThroughVoidAndIntegers) {
  buffer data = filled(4, 0U);
  q.for_each(1, [untyped = static_cast<void*>(data.data())](std::size_t) {
    static_cast<u8*>(untyped)[1] = 1;
    *reinterpret_cast<u32*>((reinterpret_cast<std::uintptr_t>(untyped) + 9) & ~std::uintptr_t{7}) = 5;
  });
  EXPECT_EQ(q.read(data), (std::vector{256U, 0U, 5U, 0U}));
}

TEST_P(Pointers, MayBeNull) {
  buffer source = filled(1, 4), out = filled(2, 0);
  const auto kernel = [](int* out, const int* optional) { *out = optional != nullptr ? *optional : -1; };
  q.launch(threads(1, 1), kernel, out.data(), nullptr);
  q.launch(threads(1, 1), kernel, out.data() + 1, source);
  EXPECT_EQ(q.read(out), (std::vector{-1, 4}));
}

TEST_P(UnusedPointers, AnEmptySpanMayHoldAnyAddress) {
  const int host[1] = {};
  buffer<int> out(q, 8);
  const int* destroyed = nullptr;
  {
    const buffer<int> brief(q, 4);
    destroyed = brief.data();
  }
  for (const int* address : {static_cast<const int*>(nullptr), +host, destroyed}) {
    const std::span empty(address, 0);
    q.fill(out, -1);
    q.for_each(1, [empty, out = out.data()](std::size_t) { *out = std::accumulate(empty.begin(), empty.end(), 3); });
    EXPECT_EQ(q.read(out)[0], 3);
    q.for_each(8, SumOfEach{{empty, {}, empty}, out.data()});
    EXPECT_EQ(q.read(out), std::vector(8, 0));
  }
}

TEST_P(UnusedPointers, AnOptionalSpanIsCheckedOnlyWhenEngaged) {
  const std::array host = {1, 2};
  buffer extra = filled(2, 10), out = filled(2, 0);
  AddOptional kernel = {extra.span(), out.data()};
  q.for_each(2, kernel);
  kernel.extra = host;
  EXPECT_TRUE(refuses_host_pointer([&] { q.for_each(2, kernel); }));
  kernel.extra.reset();  // The address stays in its storage.
  q.for_each(2, kernel);
  EXPECT_EQ(q.read(out), (std::vector{9, 9}));
}

TEST_P(UnusedPointers, AVariantIsCheckedOnlyWhenItHoldsOne) {
  float host[2] = {};
  buffer source = filled(2, 1.5F), out = filled(2, 0.F);
  ReadEither kernel = {source.data(), out.data()};
  q.for_each(2, kernel);
  EXPECT_EQ(q.read(out), std::vector(2, 1.5F));
  kernel.source = +host;
  EXPECT_TRUE(refuses_host_pointer([&] { q.for_each(2, kernel); }));
  kernel.source = 2.5F;
  q.for_each(2, kernel);
  EXPECT_EQ(q.read(out), std::vector(2, 2.5F));
}

TEST_P(UnusedPointers, OneBehindAFlagIsCheckedOnlyWhenTheFlagIsSet) {
  const int host[2] = {};
  buffer source = filled(2, 6), out = filled(2, 0);
  q.for_each(2, ReadIfFlagged{false, host, out.data()});
  EXPECT_EQ(q.read(out), std::vector(2, -1));
  EXPECT_TRUE(refuses_host_pointer([&] { q.for_each(2, ReadIfFlagged{true, host, out.data()}); }));
  q.for_each(2, ReadIfFlagged{true, source.data(), out.data()});
  EXPECT_EQ(q.read(out), std::vector(2, 6));
}

TEST_P(UnusedPointers, OneThatIsOnlyComparedMayBeTheHosts) {
  const int host[2] = {};
  buffer<bool> out(q, 2);
  q.for_each(2, [first = +host, second = host + 1, out = out.data()](std::size_t i) { out[i] = first + i == second; });
  EXPECT_EQ(q.read(out), (std::vector{false, true}));
}

TEST_P(UnusedPointers, OneThatTheKernelIgnoresMayBeTheHosts) {
  struct Settings {
    const char* label;
    int value;
  };
  const Settings settings = {"for the host's log", 12};
  EXPECT_TRUE(matches_host([settings](u32 i) { return settings.value + i; }));
}

TEST_P(UnusedPointers, AnIntegerThatLooksLikeOneIsLeftAlone) {
  const buffer<int> data(q, 1);
  const int host = 0;
  for (const int* address : {data.data(), &host})
    EXPECT_TRUE(matches_host([number = reinterpret_cast<std::uintptr_t>(address)](u32 i) { return number + i; }));
}

TEST_P(StrayPointers, HostPointersAndSpansAreRefused) {
  std::vector host(8, 1);
  EXPECT_TRUE(refuses_host_pointer([&] { q.for_each(8, [out = host.data()](std::size_t i) { out[i] = 2; }); }));
  EXPECT_TRUE(refuses_host_pointer(
      [&] { q.launch(threads(1, 1), [](std::span<int> out) { atomic_add(out[0], 1); }, std::span(host)); }));
  EXPECT_TRUE(still_works(q));
  EXPECT_EQ(host, std::vector(8, 1));
}

TEST_P(Pointers, MayMoveBytesBetweenSpaces) {
  const buffer words(q, tabulate(16, scramble));
  const auto move = [](const u32* in, u32 i) {
    std::array<u32, 8> own = {1, 2, 3, 4, 5, 6, 7, 8};
    std::memmove(own.data() + 1, i % 2 == 0 ? in + i % 8 : own.data(), i % 7 * sizeof(u32));
    std::memmove(own.data(), in, i % 3);
    return own;
  };
  const std::vector<u32> on_host = q.read(words);
  EXPECT_TRUE(compare(tabulate_on_device(100, [move, in = words.data()](u32 i) { return move(in, i); }),
                      tabulate(100, [&](u32 i) { return move(on_host.data(), i); })));
}

TEST_P(StrayPointers, CapturingByReferenceIsRefused) {
  buffer data = filled(8, 1);
  std::span<int> out = data.span();
  int value = 2;
  EXPECT_TRUE(refuses_host_pointer([&] { q.for_each(8, [&](std::size_t i) { out[i] = 2; }); }));
  EXPECT_TRUE(refuses_host_pointer([&] { q.for_each(8, [out, &value](std::size_t i) { out[i] = value; }); }));
  EXPECT_EQ(q.read(data), std::vector(8, 1));
}

TEST_P(StrayPointers, CapturingThisIsRefusedButACopyOfItPasses) {
  struct Painter {
    void by_pointer(const queue& q) const {
      q.for_each(canvas.size(), [this](std::size_t i) { canvas[i] = colour; });
    }
    void by_copy(const queue& q) const {
      q.for_each(canvas.size(), [*this](std::size_t i) { canvas[i] = colour; });
    }
    std::span<int> canvas;
    int colour;
  };
  buffer data = filled(8, 1);
  const Painter painter = {data.span(), 7};
  EXPECT_TRUE(refuses_host_pointer([&] { painter.by_pointer(q); }));
  painter.by_copy(q);
  EXPECT_EQ(q.read(data), std::vector(8, 7));
}

TEST_P(StrayPointers, OneHostSpanAnywhereInAnArrayIsRefused) {
  const std::array host = {1, 2};
  buffer source = filled(2, 1), out = filled(8, 0);
  for (int position = 0; position < 8; ++position) {
    SumOfEach kernel = {{}, out.data()};
    kernel.parts.fill(source.span());
    kernel.parts[position] = host;
    EXPECT_TRUE(refuses_host_pointer([&] { q.for_each(8, kernel); })) << "at " << position;
  }
  EXPECT_EQ(q.read(out), std::vector(8, 0));
}

TEST_P(StrayPointers, OneIntoADestroyedBufferOrBeyondItsEndIsRefused) {
  SKIP_ON_CHECK("it reports the access, with its line");
  const auto write_to = [&](int* address) { q.for_each(1, [address](std::size_t) { *address = 0; }); };
  buffer data = filled(4, 1);
  int* const address = data.data();
  EXPECT_TRUE(throws(errc::invalid_argument, {"past the end"}, [&] { write_to(address + 6); }));
  data = {};
  EXPECT_TRUE(throws(errc::invalid_argument, {"destroyed"}, [&] { write_to(address); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(StoredPointers, WrittenByTheHostAreFollowed) {
  WEFT_SKIP_WITHOUT(stored_pointers);
  buffer first = filled(2, 1), second = filled(3, 10);
  const buffer rows(q, std::array{first.span(), second.span().subspan(1), std::span<int>()});
  q.for_each(rows.size(), [rows = rows.span()](std::size_t i) {
    for (int& element : rows[i]) element += static_cast<int>(i) + 1;
  });
  EXPECT_EQ(q.read(first), (std::vector{2, 2}));
  EXPECT_EQ(q.read(second), (std::vector{10, 12, 12}));
}

TEST_P(StoredPointers, WrittenByAKernelAreTheAddressesThatTheHostSees) {
  WEFT_SKIP_WITHOUT(stored_pointers);
  struct Node {
    const Node* next;
    u32 value;
  };
  buffer<Node> nodes(q, 50);
  q.for_each(50, [nodes = nodes.data()](std::size_t i) { nodes[i] = {i == 0 ? nullptr : &nodes[i - 1], u32(i)}; });
  const auto sums = tabulate_on_device(50, [nodes = nodes.data()](u32 i) {
    u32 sum = 0;
    for (const Node* node = &nodes[i]; node != nullptr; node = node->next) sum += node->value;
    return sum;
  });
  EXPECT_TRUE(compare(sums, tabulate(50, [](u32 i) { return i * (i + 1) / 2; })));
  EXPECT_EQ(q.read(nodes)[7].next, nodes.data() + 6);
}

}  // namespace
}  // namespace weft_test
