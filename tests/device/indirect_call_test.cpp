// Calls through pointers and virtual functions, on what a kernel made and on what the host made.
#include "fixture.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <typeinfo>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(IndirectCalls);

struct Pair {
  u64 low, high, unused;
};
using Step = Pair (*)(Pair, const u32&);

template <u32 Factor> Pair step(Pair pair, const u32& seed) { return {pair.high * Factor + seed, pair.low, 0}; }

Pair opens_a_file(Pair pair, const u32& /*seed*/) {
  if (std::FILE* file = std::tmpfile()) std::fclose(file);
  return pair;
}

TEST_P(IndirectCalls, FunctionPointersPassBothWays) {
  // There are more functions than addresses that travel as arguments.
  const auto steps = []<u32... Factors>(std::integer_sequence<u32, Factors...>) {
    return std::vector<Step>{step<Factors>...};
  }(std::make_integer_sequence<u32, 20>());
  buffer table(q, steps);
  const auto run = [&](Step last) {
    return tabulate_on_device(100, [table = table.data(), last](u32 i) {
      const Pair pair = last(table[i % 20]({i, 7, 0}, i), 3);
      return std::pair{pair.low ^ pair.high, i % 2 == 0 ? &step<4> : &step<19>};
    });
  };
  const auto results = run(step<11>);
  for (u32 i = 0; i < 100; ++i) {
    const Pair pair = step<11>(steps[i % 20]({i, 7, 0}, i), 3);
    EXPECT_EQ(results[i], std::pair(pair.low ^ pair.high, steps[i % 2 == 0 ? 4 : 19]));
  }
  EXPECT_TRUE(throws(errc::kernel_failed, {"no device code"}, [&] { run(opens_a_file); }));
  EXPECT_TRUE(throws(errc::kernel_failed, {"the pointer is null"}, [&] { run(nullptr); }));
}

struct Named {
  virtual ~Named() = default;
  virtual u32 name() const { return id; }
  virtual u32 other_name() const { return 99; }
  u32 plain_name() const { return id + 1000; }
  u32 id = 1;
};
struct Sized {
  virtual ~Sized() = default;
  virtual u32 size() const = 0;
  u32 unit = 3;
};
struct Left : virtual Named {
  u32 name() const override { return id + left; }
  u32 left = 10;
};
struct Right : virtual Named, Sized {
  u32 size() const override { return unit * id; }
};
struct Both final : Left, Right {
  explicit Both(u32 seed) { id = seed; }
  u32 size() const override { return unit + left + id; }
  u32 other_name() const noexcept override { return left * id; }
};
struct Hidden : Left, private Sized {
  u32 size() const override { return 5; }
};

using Findings = std::array<u32, 8>;

Findings inspect(const Named& named, u32 (Named::*member)() const) {
  const auto* const sized = dynamic_cast<const Sized*>(&named);
  const auto* const left = dynamic_cast<const Left*>(&named);
  const void* const top = dynamic_cast<const void*>(&named);
  return {named.name(),
          (named.*member)(),
          sized != nullptr ? sized->size() : 0,
          left != nullptr ? left->left + left->id : 0,
          dynamic_cast<const Both*>(&named) != nullptr,
          (typeid(named) == typeid(Right) ? 1U : 0U) + (&typeid(named) == &typeid(Left) ? 2U : 0U),
          static_cast<u32>(std::strlen(typeid(named).name())),
          static_cast<u32>(reinterpret_cast<const char*>(&named) - static_cast<const char*>(top))};
}

constexpr std::array<u32 (Named::*)() const, 3> members{&Named::name, &Named::other_name, &Named::plain_name};

TEST_P(IndirectCalls, InheritanceCastsAndMemberPointers) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const Named named;
    const Left left;
    const Right right;
    const Both both(i);
    const Hidden hidden;
    const std::array<const Named*, 5> objects{&named, &left, &right, &both, &hidden};
    return inspect(*objects[i % 5], members[i % 3]);
  }));
}

/// No kernel makes one of these.
struct HostsOwn : Right {
  u32 name() const override { return 77; }
};

struct Slot {
  alignas(Both) std::array<std::byte, sizeof(Both)> bytes;
  std::ptrdiff_t named;

  const Named& get() const { return *std::launder(reinterpret_cast<const Named*>(bytes.data() + named)); }
};

template <class Object, class... Arguments> void construct(Slot& slot, Arguments... arguments) {
  const Named* const named = new (slot.bytes.data()) Object(arguments...);
  slot.named = reinterpret_cast<const std::byte*>(named) - slot.bytes.data();
}

TEST_P(IndirectCalls, ObjectsPassBothWays) {
  std::vector<Slot> slots(4);
  construct<HostsOwn>(slots[0]);
  construct<Both>(slots[1], 42U);
  construct<Left>(slots[2]);
  buffer on_device(q, slots);
  const auto found = tabulate_on_device(4, [slots = on_device.data(), member = members[1]](u32 i) {
    if (i == 3) construct<Both>(slots[i], 8U);
    return inspect(slots[i].get(), member);
  });
  slots = q.read(on_device);
  EXPECT_TRUE(compare(found, tabulate(4, [&](u32 i) { return inspect(slots[i].get(), members[1]); })));
  EXPECT_EQ(found[0][0], 77U);
  EXPECT_EQ(found[3][1], 80U);
}

struct Term {
  virtual ~Term() = default;
  virtual u32 value() const = 0;
};
struct Number final : Term {
  explicit Number(u32 n) : n(n) {}
  u32 value() const override { return n; }
  u32 n;
};
struct Product final : Term {
  Product(std::unique_ptr<Term> a, std::unique_ptr<Term> b) : a(std::move(a)), b(std::move(b)) {}
  u32 value() const override { return a->value() * (b->value() | 1); }
  std::unique_ptr<Term> a, b;
};

std::unique_ptr<Term> grow(u32 seed, int depth) {
  if (depth == 0 || seed % 4 == 0) return std::make_unique<Number>(seed);
  return std::make_unique<Product>(grow(scramble(seed), depth - 1), grow(scramble(~seed), depth - 1));
}

TEST_P(IndirectCalls, TreesAndStandardFunctions) {
  EXPECT_TRUE(matches_host([](u32 i) {
    std::function<u32(u32)> change = [i](u32 x) { return x + i; };
    for (u32 layer = 0; layer < i % 4; ++layer)
      change = [inner = change, layer](u32 x) { return inner(x) * 5 + layer; };
    return change(grow(scramble(i), 4)->value());
  }));
}

TEST_P(IndirectCalls, AFunctionPointerBesideDataIsNotFollowed) {
  buffer seed(q, std::array{5U});
  const auto found = tabulate_on_device(4, [given = &step<11>, seed = seed.data()](u32 i) {
    const std::array<const void*, 2> both{reinterpret_cast<const void*>(given), seed};
    const auto call = reinterpret_cast<Step>(const_cast<void*>(both[*seed - 5]));
    return call({0, i, 0}, *static_cast<const u32*>(both[*seed - 4])).low;
  });
  EXPECT_EQ(found, (std::vector<u64>{5, 16, 27, 38}));
}

struct Rule {
  float (*apply)(float);
  const char* name;
};
constexpr Rule rules[] = {{::sqrtf, "root"}, {[](float x) { return -x; }, "negation"}, {::floorf, "floor"}};

TEST_P(IndirectCalls, ConstantTables) {
  EXPECT_TRUE(matches_host([](u32 i) {
    std::array chosen{rules[i % 3], rules[i / 3 % 3]};
    const Rule& rule = chosen[i / 9 % 2];
    return std::array{rule.apply(static_cast<float>(i * i)), static_cast<float>(std::strlen(rule.name)),
                      rule.apply == rules[2].apply ? 1.f : 0.f};
  }));
}

u32 doubled(u32 x) { return 2 * x; }
u32 squared(u32 x) { return x * x; }
struct [[gnu::packed]] PackedRule {
  u8 tag;
  u32 (*apply)(u32);
};
constexpr PackedRule packed_rules[] = {{1, doubled}, {2, squared}, {3, doubled}};

TEST_P(IndirectCalls, PackedTablesAreCalledAndCopied) {
  buffer<PackedRule> copies(q, 3);
  const auto results = tabulate_on_device(3, [copies = copies.data()](u32 i) {
    copies[i] = packed_rules[i];
    return packed_rules[i].apply(5);
  });
  EXPECT_EQ(results, (std::vector<u32>{10, 25, 10}));
  EXPECT_TRUE(q.read(copies)[1].apply == squared);
}

struct Source {
  virtual u64 at(u32 index) const = 0;
};
struct Ramp final : Source {
  u64 at(u32 index) const override { return slope * index; }
  u64 slope = 3;
};
/// Its pointer lies where a `Ramp` has a number.
struct View final : Source {
  u64 at(u32 index) const override { return values[index]; }
  const u64* values = nullptr;
};
std::vector<u64> hosts_values{1, 2, 3};
struct HostsTable final : Source {
  u64 at(u32 index) const override { return hosts_values[index % 3]; }
};

Ramp ramp;
HostsTable hosts_table;
const Source* chosen_source = &ramp;
std::function<u64(u64)> adjust = [offset = u64{7}](u64 x) { return x + offset; };

u64 sample(const Source& source, u32 index) { return source.at(index); }

TEST_P(IndirectCalls, GlobalsMayHoldWhatOnlyAnotherCalleeWouldFollow) {
  WEFT_SKIP_WITHOUT(stored_pointers);
  const auto read = [](u32 i) { return adjust(sample(ramp, i) + chosen_source->at(i + 1)); };
  const u64 value = 4;
  View view;
  view.values = &value;
  EXPECT_EQ(sample(view, 0), 4U);

  chosen_source = &ramp;
  EXPECT_TRUE(matches_host(read));
  chosen_source = &hosts_table;
  EXPECT_TRUE(throws(errc::kernel_failed, {}, [&] { tabulate_on_device(3, read); }));
}

struct Shared {
  virtual u32 tag() const { return 1; }
  u32 tag_twice() const { return 2 * tag(); }
};

TEST_P(IndirectCalls, AVirtualBaseMayBeLessAlignedThanItsOverrider) {
  struct Base : Shared {
    u32 filler = 0;
  };
  struct alignas(16) Joined : virtual Base {
    u32 tag() const override { return static_cast<u32>(words[1]); }
    u64 words[2];
  };
  EXPECT_TRUE(matches_host([](u32 i) {
    Joined joined[2];
    joined[0].words[1] = i;
    joined[1].words[1] = i + 5;
    return joined[i % 2].tag_twice();
  }));
}

TEST_P(IndirectCalls, AFunctionMayHoldANumberFromABufferOrALocalsAddress) {
  const buffer<u64> numbers(q, std::vector<u64>{5, 7});
  const std::vector results = tabulate_on_device(2, [numbers = numbers.data()](u32 i) {
    u64 local = 100 + i;
    std::function<u64()> first = [number = numbers[i]] { return number; }, second = [&local] { return local; };
    if (i == 1) first.swap(second);
    return first() * 1000 + second();
  });
  EXPECT_EQ(results, (std::vector<u64>{5100, 101007}));
}

template <int Factor> long scaled(long x) { return x * Factor % 1001 - 500; }

TEST_P(IndirectCalls, ALoopWithManyCalleesComparesWholeAddresses) {
  using Callee = long (*)(long);
  std::vector<Callee> callees{scaled<3>, scaled<5>, scaled<9>, scaled<17>, scaled<19>, scaled<23>};
  const auto run = [](const Callee* table, u32 i) {
    long value = i;
    for (u32 turn = 0; turn < 20 + i; ++turn) value = table[(value + 2000 + turn) % 6](value);
    return value;
  };
  const auto run_on_device = [&] {
    const buffer<Callee> table(q, callees);
    return tabulate_on_device(64, [run, table = table.data()](u32 i) { return run(table, i); });
  };
  EXPECT_EQ(run_on_device(), tabulate(64, [&](u32 i) { return run(callees.data(), i); }));
  callees[2] = std::bit_cast<Callee>(std::bit_cast<u64>(callees[2]) ^ u64{1} << 40);
  EXPECT_TRUE(throws(errc::kernel_failed, {"no device code"}, run_on_device));
}

TEST_P(IndirectCalls, APointerToAMemberMayBeAConstant) {
  EXPECT_TRUE(matches_host([](u32 i) {
    Named named;
    named.id = i;
    return (named.*&Named::plain_name)() + (named.*&Named::name)();
  }));
}

}  // namespace
}  // namespace weft_test
