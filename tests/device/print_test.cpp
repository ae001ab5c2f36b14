// printf in a kernel, against the same calls on the host.
#include "fixture.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cinttypes>
#include <cstdio>
#include <limits>
#include <sstream>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Printing);

std::string output_of(const std::function<void()>& call) {
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(call());
  return testing::internal::GetCapturedStdout();
}

template <class Body> std::string printed_by(const queue& q, std::size_t count, const Body& body) {
  return output_of([&] {
    q.for_each(count, body);
    q.wait();
  });
}

/// `print` gets a 1 that the compiler cannot see.
template <class Print> void expect_same_as_host(const queue& q, const Print& print) {
  EXPECT_EQ(printed_by(q, 1, [print](std::size_t i) { print(static_cast<int>(i) + 1); }), output_of([&] { print(1); }));
}

std::vector<std::string> sorted_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::sort(lines.begin(), lines.end());
  return lines;
}

TEST_P(Printing, Integers) {
  expect_same_as_host(q, [](int one) {
    std::printf("%d %i %u %o %x %X %c %%\n", -one, 42 * one, 0U - one, 8U * one, 0xabcU * one, 0xabcU * one, 'w' * one);
    std::printf("%hhd %hhu %hd %hu\n", static_cast<signed char>(-one), u8(200 * one), short(-300 * one), u16(-one));
    std::printf("%ld %lld %llx %zu %td %jd %" PRIu64 "\n", -(1L << 40) * one, -1LL * one, ~0ULL * one, SIZE_MAX * one,
                std::ptrdiff_t{-one}, std::intmax_t{-one}, scramble_wide(one));
    std::printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%#o] [%.3d]\n", one, one, -one, one, one, 255U * one, 8U * one,
                one);
  });
}

TEST_P(Printing, FloatingPoint) {
  expect_same_as_host(q, [](int one) {
    const float x = 1234.5625F * static_cast<float>(one);
    const float infinity = std::numeric_limits<float>::infinity() * x;
    std::printf("%f %F %e %E %g %G %a %A\n", x, x, x, x, x, x, x, x);
    std::printf("[%10.2f] [%-10.0f] [%+.1e] [%#g] %f %f %d\n", x, x, x, x, -infinity, -0.F * x, one);
  });
}

TEST_P(Printing, FloatsOfEveryClass) {
  expect_same_as_host(q, [](int one) {
    const auto from_bits = [one](u32 bits) { return std::bit_cast<float>(bits * one); };
    std::printf("%a %a %a %a %f\n", from_bits(1), from_bits(0x807fffff), from_bits(0x00800000), from_bits(0x7f7fffff),
                from_bits(0x7fc00000));
  });
}

TEST_P(Printing, Doubles) {
  expect_same_as_host(q, [](int one) { std::printf("%.17g %lf %g\n", 0.1 * one, 1e20 * one, 1e-300 * one); });
}

TEST_P(Printing, WidthsAndPrecisionsFromArguments) {
  expect_same_as_host(q, [](int one) {
    std::printf("[%*d] [%*d] [%.*f] [%*.*f] [%.*d]\n", 6 * one, 7, -6 * one, 7, 2 * one, 0.125F, 9 * one, one, 2.5F,
                -one, 3);
  });
}

TEST_P(Printing, ConstantStrings) {
  expect_same_as_host(q, [](int one) {
    std::printf("no conversions\n");
    std::printf("%s|%8s|%-8s|%.2s|%s|%s\n", "one", "two", "three", "four", "", "%d");
    std::printf("%s %.*s\n", one == 1 ? "chosen" : "other", 3 * one, "abcdef");
    std::printf(one == 1 ? "this format %d\n" : "that format %d\n", one);
    std::puts("puts keeps %d");
    std::putchar('a' + one);
  });
}

TEST_P(Printing, StringsMadeInTheKernel) {
  expect_same_as_host(q, [](int one) {
    char text[8] = {};
    for (int i = 0; i < 4 + one; ++i) text[i] = static_cast<char>('a' + i);
    std::printf("<%s>\n", text);
    std::puts(text + one);
  });
}

TEST_P(Printing, StringsInBuffersAsTheyWereAtTheCall) {
  buffer text(q, "weft!");
  const buffer unterminated(q, std::string("warp"));
  const auto print = [text = text.data(), letters = unterminated.span()](std::size_t) {
    std::printf("%s %.*s %.2s\n", text, static_cast<int>(letters.size()), letters.data(), letters.data() + 2);
    text[0] = 'l';
    std::puts(text);
  };
  EXPECT_EQ(printed_by(q, 1, print), "weft! warp rp\nleft!\n");
}

TEST_P(Printing, Pointers) {
  const buffer<int> data(q, 4);
  expect_same_as_host(q, [data = data.data()](int one) {
    std::printf("%p %p\n", static_cast<const void*>(data + one), static_cast<void*>(nullptr));
  });
}

TEST_P(Printing, KeepsEachCallOfManyThreadsWhole) {
  const auto print = [](std::size_t i) { std::printf("%zu %s %u\n", i, i % 2 == 0 ? "even" : "odd", scramble(i)); };
  const std::string expected = output_of([&] {
    for (std::size_t i = 0; i < 5000; ++i) print(i);
  });
  EXPECT_TRUE(compare(sorted_lines(printed_by(q, 5000, print)), sorted_lines(expected)));
}

TEST_P(Printing, ComesOnceAndInTheOrderOfLaunches) {
  const auto print = [](const queue& on, int number) {
    on.for_each(1, [number](std::size_t) { std::printf("%d ", number); });
  };
  const std::string printed = output_of([&] {
    print(q, 1);
    print(q, 2);
    q.record().wait();
    std::printf("event ");
    print(q, 3);
    q.wait();
    q.wait();
    print(queue(q.device()), 4);
  });
  EXPECT_EQ(printed, "1 2 event 3 4 ");
}

TEST_P(Printing, SurvivesAFailure) {
  const std::string printed = output_of([&] {
    q.for_each(1, [](std::size_t i) {
      std::printf("last words %zu\n", i);
      assert(i != 0);
    });
    EXPECT_TRUE(throws(errc::kernel_failed, {"i != 0"}, [&] { q.wait(); }));
  });
  EXPECT_EQ(printed, "last words 0\n");
}

TEST_P(Printing, TooMuchDropsWholeCallsAndSaysHowMany) {
  SKIP_ON_CHECK("it prints at once, and drops nothing");
  constexpr std::size_t calls = 300'000;
  const auto print = [](std::size_t i) { std::printf("%d%d%d\n", i < calls, i < calls, i < calls); };
  testing::internal::CaptureStderr();
  const std::string printed = printed_by(q, calls, print);
  const std::string warning = testing::internal::GetCapturedStderr();
  const std::size_t kept = printed.size() / 4;
  ASSERT_GT(kept, 0U);
  ASSERT_LT(kept, calls) << "the output no longer overflows";
  EXPECT_TRUE(compare(sorted_lines(printed), std::vector<std::string>(kept, "111")));
  EXPECT_NE(warning.find(std::to_string(calls - kept) + " printf calls were dropped"), std::string::npos) << warning;
  EXPECT_EQ(printed_by(q, 1, print), "111\n");
}

}  // namespace
}  // namespace weft_test
