// The language and its library in kernels. Each function must give what it gives on the host.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <ranges>
#include <string_view>
#include <tuple>
#include <variant>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Library);
SUITE_ON_EVERY_DEVICE(Language);

template <class T, std::size_t Count> std::array<T, Count> random_array(u32 seed, u32 bound) {
  std::array<T, Count> values;
  for (u32 i = 0; i < Count; ++i) values[i] = static_cast<T>(scramble(seed * Count + i) % bound);
  return values;
}

template <class Range> u32 digest(Range&& values) {
  u32 hash = 1;
  for (const auto value : values) hash = hash * 31 + static_cast<u32>(value);
  return hash;
}

template <class T> int sign(T value) { return (value > 0) - (value < 0); }

TEST_P(Library, SpanAndArray) {
  EXPECT_TRUE(matches_host([](u32 i) {
    auto values = random_array<u32, 12>(i, 3), others = random_array<u32, 12>(i + 1, 3);
    const std::span part = std::span(values).subspan(i % 5, 1 + i % 7);
    part.back() += part.front();
    if (i % 3 == 0) values.swap(others);
    return std::array{digest(values), digest(as_bytes(part)), u32{values < others}, values.at(i % 12)};
  }));
}

TEST_P(Library, Optional) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto half = [](u32 x) { return x % 2 == 0 ? std::optional(x / 2) : std::nullopt; };
    std::optional<u32> value = half(i);
    if (value) value = half(value.value());
    if (i % 7 == 0) value.emplace(99);
    return std::pair{value, value.value_or(5) + (value < half(i + 2) ? 1 : 0)};
  }));
}

TEST_P(Library, VariantAndVisit) {
  using Number = std::variant<u8, float, i64>;
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto make = [](u32 x) {
      return x % 3 == 0 ? Number(u8(x)) : x % 3 == 1 ? Number(static_cast<float>(x)) : Number(-i64{x});
    };
    const Number a = make(i), b = make(i / 3);
    const i64 size = std::visit([](auto x) { return static_cast<i64>(x) * i64{sizeof x}; }, a);
    return std::array<i64, 3>{size, static_cast<i64>(b.index()), a < b};
  }));
}

TEST_P(Library, VisitOfTwoVariants) {
  using Number = std::variant<u8, i32>;
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto make = [](u32 x) { return x % 2 == 0 ? Number(u8(x)) : Number(-i32(x)); };
    return std::visit([](auto x, auto y) { return i64{x} * i64{sizeof y} + y; }, make(i), make(i / 2));
  }));
}

TEST_P(Library, TupleAndPair) {
  EXPECT_TRUE(matches_host([](u32 i) {
    auto [a, b] = std::pair{i % 5, static_cast<short>(i % 3)};
    const auto joined = std::tuple_cat(std::tuple{a, b}, std::tuple{u64{i} << 33});
    std::tie(a, b) = std::tuple{i % 4, short{1}};
    const u64 sum = std::apply([](auto... parts) { return (u64(parts) + ...); }, joined);
    return std::pair{sum, joined < std::tuple{a, b, u64{0}}};
  }));
}

TEST_P(Library, RangesAndViews) {
  EXPECT_TRUE(matches_host([](u32 i) {
    namespace views = std::views;
    const auto values = random_array<u32, 16>(i, 100);
    const std::array<std::array<u32, 2>, 2> nested = {{{i, 1}, {2, i * i}}};
    auto odd_squares = views::iota(0U, i % 40) | views::filter([](u32 x) { return x % 2 != 0; }) |
                       views::transform([](u32 x) { return x * x; });
    return std::array{digest(odd_squares), digest(values | views::reverse | views::drop(i % 20) | views::take(5)),
                      digest(values | views::take_while([](u32 x) { return x < 80; })), digest(nested | views::join),
                      std::ranges::max(values, {}, [](u32 x) { return x % 10; })};
  }));
}

TEST_P(Library, AlgorithmsThatSearch) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto values = random_array<int, 20>(i, 10);
    const auto begin = values.begin(), end = values.end();
    std::array<int, 20> sums;
    std::partial_sum(begin, end, sums.begin());
    const auto [least, most] = std::minmax_element(begin, end);
    return std::array<i64, 9>{std::find(begin, end, 7) - begin,
                              std::count_if(begin, end, [](int x) { return x > 4; }),
                              (least - begin) * 20 + (most - begin),
                              std::ranges::lower_bound(sums, 40) - sums.begin(),
                              std::adjacent_find(begin, end) - begin,
                              std::inner_product(begin, end, sums.begin(), 0),
                              std::equal(begin, begin + i % 3, begin + 10),
                              std::gcd(i, 360U) + std::lcm(i, 6U),
                              std::clamp(values[0], 3, 6) + std::midpoint(values[1], values[2])};
  }));
}

TEST_P(Library, AlgorithmsThatRearrange) {
  EXPECT_TRUE(matches_host([](u32 i) {
    auto values = random_array<u32, 20>(i, 12);
    const auto begin = values.begin(), end = values.end();
    std::array<u32, 5> digests;
    std::rotate(begin, begin + i % 20, end);
    std::reverse(begin, begin + i % 13);
    digests[0] = digest(values);
    std::next_permutation(begin, end);
    std::partition(begin, end, [](u32 x) { return x % 3 == 0; });
    digests[1] = digest(values);
    std::make_heap(begin, end);
    std::sort_heap(begin, end);
    digests[2] = digest(std::span(begin, std::unique(begin, end)));
    std::iota(begin, end, i);
    std::copy_backward(begin, begin + i % 10, begin + 12);
    std::fill_n(begin, i % 4, 0);
    digests[3] = digest(values);
    digests[4] = digest(std::span(begin, std::remove_if(begin, end, [](u32 x) { return x % 2 == 0; })));
    return digests;
  }));
}

template <class T> std::array<u64, 9> bit_functions(T x, int shift) {
  const auto count = [](int bits) { return static_cast<u64>(bits); };
  return {count(std::popcount(x)),   count(std::countl_zero(x)), count(std::countr_zero(x)),
          count(std::countl_one(x)), count(std::bit_width(x)),   std::rotl(x, shift),
          std::rotr(x, shift),       std::bit_floor(x),          std::bit_ceil(T(x / 2))};
}

TEST_P(Library, Bits) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const u64 x = i == 0 ? 0 : i == 1 ? ~u64{0} : scramble_wide(i) >> i % 64 << i % 7;
    const int shift = static_cast<int>(i) - 100;
    return std::tuple{bit_functions(x, shift),      bit_functions(u32(x), shift),
                      bit_functions(u16(x), shift), bit_functions(u8(x), shift),
                      __builtin_bswap64(x),         std::bit_cast<std::array<u8, 4>>(static_cast<float>(i))};
  }));
}

TEST_P(Library, StringView) {
  EXPECT_TRUE(matches_host([](u32 i) {
    constexpr std::string_view text = "the warp and the weft, woven";
    const std::string_view part = text.substr(i % text.size(), i % 11);
    return std::array<std::size_t, 7>{part.find('e'),
                                      text.find(part),
                                      text.rfind(part),
                                      part.find_first_of("wv,"),
                                      part.starts_with("the"),
                                      static_cast<std::size_t>(sign(part.compare("the w"))),
                                      std::string_view(text.data() + i % 20, 8) == "the weft"};
  }));
}

TEST_P(Library, CStrings) {
  EXPECT_TRUE(matches_host([](u32 i) {
    char text[12] = {};
    for (u32 k = 0; k < i % 12; ++k) text[k] = static_cast<char>('a' + scramble(i + k) % 3);
    return std::array{static_cast<int>(std::strlen(text)), sign(std::strcmp(text, "b")),
                      sign(std::strncmp(text, "abc", i % 4))};
  }));
}

/// Works on 96 bytes, with offsets and lengths of every alignment.
int shuffle_bytes(u8* bytes, u32 seed) {
  const auto [from, to, count, other] = random_array<u32, 4>(seed, 24);
  std::memmove(bytes + to, bytes + from, count * 2);
  std::memcpy(bytes + 48 + from, bytes + to, other);
  std::memset(bytes + other, static_cast<int>(seed), to);
  const auto* const found = static_cast<const u8*>(std::memchr(bytes, bytes[40], count * 2));
  return sign(std::memcmp(bytes + to, bytes + 48 + from, count)) + 10 * (found != nullptr ? int(found - bytes) : -1);
}

TEST_P(Library, MemoryFunctionsOfRunTimeLength) {
  const auto in_private_memory = [](u32 i) {
    auto bytes = random_array<u8, 96>(i, 256);
    const int result = shuffle_bytes(bytes.data(), i);
    return std::pair{result, bytes};
  };
  EXPECT_TRUE(matches_host(in_private_memory));

  buffer<std::array<u8, 96>> rows(q, 300);
  const auto in_a_buffer = [rows = rows.data()](u32 i) {
    rows[i] = random_array<u8, 96>(i, 256);
    const int result = shuffle_bytes(rows[i].data(), i);
    return std::pair{result, rows[i]};
  };
  EXPECT_TRUE(compare(tabulate_on_device(300, in_a_buffer), tabulate(300, in_private_memory)));
}

TEST_P(Library, RandomEngines) {
  EXPECT_TRUE(matches_host([](u32 i) {
    std::mt19937 twister(i);
    std::minstd_rand lehmer(i + 1);
    twister.discard(i * 3);
    return std::array<u64, 3>{twister(), lehmer(), std::uniform_int_distribution<u64>(0, 1000 + i)(twister)};
  }));
}

template <class Real, class Engine> void check_uniform_reals(const queue& q) {
  const auto draw = [](u32 seed) {
    Engine engine(scramble(seed));
    return std::uniform_real_distribution<Real>(0, 8)(engine);
  };
  buffer<Real> out(q, 100);
  q.for_each(100, [out = out.data(), draw](std::size_t i) { out[i] = draw(i); });
  const auto got = q.read(out);
  // A multiply and an add may fuse.
  for (u32 i = 0; i < 100; ++i) ASSERT_NEAR(got[i], draw(i), 16 * std::numeric_limits<Real>::epsilon());
}

TEST_P(Library, UniformFloats) {
  check_uniform_reals<float, std::mt19937>(q);
  check_uniform_reals<float, std::minstd_rand>(q);
}

TEST_P(Library, UniformDoubles) {
  check_uniform_reals<double, std::mt19937>(q);
  check_uniform_reals<double, std::minstd_rand>(q);
}

using u128 = unsigned __int128;
using i128 = __int128;

u128 random_128(u32 seed) {
  return (u128{scramble_wide(seed)} << 64 | scramble_wide(seed + 7777)) >> scramble(seed) % 128;
}

TEST_P(Language, IntegersOfEveryWidth) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto a = static_cast<i64>(scramble_wide(i)), b = static_cast<i64>(scramble_wide(~i)) >> i % 60 | 1;
    i64 product = 0;
    u32 sum = 0;
    const bool product_wraps = __builtin_mul_overflow(a >> i % 64, b, &product);
    const bool sum_wraps = __builtin_add_overflow(u32(a), u32(b), &sum);
    return std::array<i64, 10>{a / b,
                               a % b,
                               i32(a) / (i32(b) | 1),
                               short(a) % short(b),
                               std::int8_t(a) >> i % 8,
                               product,
                               product_wraps,
                               sum,
                               sum_wraps,
                               std::abs(b)};
  }));
}

TEST_P(Language, Integers128BitsWide) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const u128 a = random_128(i), b = random_128(~i) | 1;
    const i128 negative = -static_cast<i128>(a >> 1), divisor = static_cast<i128>(b >> 1 | 1) * (i % 2 == 0 ? 1 : -1);
    return std::array<u128, 8>{a * b + a,
                               a / b,
                               a % b,
                               a / 10,
                               u128(negative / divisor),
                               u128(negative % divisor),
                               a << i % 128,
                               u128(negative >> i % 128)};
  }));
}

template <class Real> auto convert_128(u32 i) {
  const u128 whole = random_128(i) >> 1;
  const auto real = static_cast<Real>(whole), negative = static_cast<Real>(-static_cast<i128>(whole));
  return std::tuple{real, negative, static_cast<u128>(real * Real(0.75)), static_cast<i128>(negative * Real(0.375))};
}

TEST_P(Language, PiecesOfComputedFloatsKeepTheirBits) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const float single = static_cast<float>(i) * 0.3F;
    const double wide = i * 0.1;
    std::array<u8, 16> bytes = {};
    std::memcpy(bytes.data() + 1, &single, sizeof single);
    std::memcpy(bytes.data() + 5, &wide, sizeof wide);
    return std::tuple{bytes, static_cast<u16>(std::bit_cast<u32>(single)), static_cast<u32>(std::bit_cast<u64>(wide))};
  }));
}

TEST_P(Language, Integers128BitsWideToAndFromFloat) {
  EXPECT_TRUE(matches_host([](u32 i) { return convert_128<float>(i); }));
}

TEST_P(Language, Integers128BitsWideToAndFromDouble) {
  EXPECT_TRUE(matches_host([](u32 i) { return convert_128<double>(i); }));
}

constexpr auto squares = [] {
  std::array<u16, 256> table;
  for (u32 i = 0; i < table.size(); ++i) table[i] = i * i;
  return table;
}();

struct Fibre {
  const char* name;
  const u16* strength;
  const Fibre* next;
};
constexpr Fibre silk = {"silk", &squares[200], nullptr};
constexpr Fibre flax = {"flax", squares.data(), &silk};
constexpr Fibre fibres[] = {
    {"wool", &squares[3], &flax}, {"hemp", &squares[90], &silk}, {"jute", &squares[9], nullptr}};

TEST_P(Language, ConstantTables) {
  EXPECT_TRUE(matches_host([](u32 i) {
    static const float weights[2][3] = {{1, 2, 4}, {8, 16, 32}};
    return static_cast<float>(squares[i % 256]) * weights[i % 2][i % 3];
  }));
}

TEST_P(Language, ConstantTablesWithPointers) {
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 sum = 0;
    for (const Fibre* fibre = &fibres[i % 3]; fibre != nullptr; fibre = fibre->next)
      sum += fibre->name[i % 4] + fibre->strength[i % 5];
    return sum;
  }));
}

u32 triple(u32 x) { return 3 * x; }
[[gnu::noinline]] u32 apply_twice(u32 (*function)(u32), u32 x) { return function(function(x)); }

TEST_P(Language, PointersToFunctionsAndMembersKnownAtCompileTime) {
  struct Pair {
    u32 sum() const { return first + second; }
    u32 first, second;
  };
  EXPECT_TRUE(matches_host([](u32 i) {
    const Pair pair = {i, 7};
    const auto member = i % 2 == 0 ? &Pair::first : &Pair::second;
    return std::array{apply_twice(triple, i), apply_twice([](u32 x) { return x + 1; }, i),
                      std::invoke(&Pair::sum, pair), pair.*member};
  }));
}

struct Shape {
  virtual ~Shape() = default;
  virtual u32 area() const = 0;
  u32 doubled() const { return 2 * area(); }
};

struct Square : Shape {
  explicit Square(u32 length) : side(length) {}
  u32 area() const override { return side * side; }
  u32 side;
};

TEST_P(Language, VirtualCallsKnownAtCompileTime) {
  EXPECT_TRUE(matches_host([](u32 i) {
    const Square square(i);
    const Shape& shape = square;
    return shape.area() + shape.doubled();
  }));
}

template <class T> [[gnu::noinline]] T reversed(T values) {
  std::reverse(values.begin(), values.end());
  return values;
}

TEST_P(Language, StructuresOfEverySizeByValue) {
  // Host ABIs pass each of these in another way: as odd integers, vectors, register pairs or memory.
  EXPECT_TRUE(matches_host([](u32 i) {
    return std::tuple{reversed(random_array<u8, 3>(i, 256)),    reversed(random_array<u16, 3>(i, 999)),
                      reversed(random_array<float, 2>(i, 999)), reversed(random_array<float, 3>(i, 999)),
                      reversed(random_array<u8, 13>(i, 256)),   reversed(random_array<u64, 2>(i, 999))};
  }));
  EXPECT_TRUE(matches_host([](u32 i) {
    const auto original = random_array<u32, 500>(i, 1000);
    return std::pair{reversed(original), original[i]};
  }));
}

TEST_P(Language, DestructorsRunOnEveryPath) {
  struct Tracer {
    ~Tracer() { log = log * 10 + digit; }
    u32& log;
    u32 digit;
  };
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 log = 0;
    for (u32 turn = 0; turn < 3; ++turn) {
      const Tracer outer{log, 1};
      if ((i >> turn & 1) != 0) continue;
      const Tracer inner{log, 2};
      if (i % 5 == turn) break;
    }
    return log;
  }));
}

TEST_P(Language, HintsForTheHostsCompilerAndSmallStackArrays) {
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 hidden = i;
    asm volatile("# only a comment" : "+r"(hidden));
    __builtin_prefetch(&hidden);
    if (i % 3 == 0) return hidden;
    const u32 count = 1 + i % 8;
    auto* const scratch = static_cast<u32*>(__builtin_alloca(count * sizeof(u32)));
    for (u32 k = 0; k < count; ++k) scratch[k] = scramble(hidden + k);
    return scratch[scramble(i) % count];
  }));
}

TEST_P(Language, SwitchesAndIrreducibleLoops) {
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 value = i, turns = i % 9;
    if (i % 2 == 0) goto middle;
    while (turns-- != 0) {
      value = scramble(value);
    middle:
      switch (value % 6) {
        case 0: value += 11; [[fallthrough]];
        case 1: value ^= 0x55; break;
        case 2: continue;
        case 4: return value;
        default: value *= 3;
      }
      ++value;
    }
    return value;
  }));
}

}  // namespace
}  // namespace weft_test
