#include "runtime/launch/printed_output.hpp"

#include "contract/report.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>

namespace weft::runtime {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t kernel = 7;
const std::vector<std::string> texts = {"%s and %d\n", "listed"};

struct TextIndex {
  std::uint32_t value;
};

void append(Words& words, TextIndex index) { words.push_back(index.value); }

void append(Words& words, const char* text) {
  const auto bytes = static_cast<std::uint32_t>(std::strlen(text));
  words.insert(words.end(), {image::inline_text, bytes});
  const std::size_t start = words.size();
  words.resize(start + (bytes + 3) / 4, 0x58585858);  // The padding is not part of the text.
  std::memcpy(words.data() + start, text, bytes);
}

template <class Number> void append(Words& words, Number number) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const void*>(&number), sizeof(Number));
  words.insert(words.end(), {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)});
}

/// What a kernel's call of printf leaves.
template <class... Values> Words record(Values... values) {
  Words words = {0, kernel};
  (append(words, values), ...);
  words[0] = static_cast<std::uint32_t>(words.size());
  return words;
}

std::string formatted(std::initializer_list<Words> records) {
  Words words;
  for (const Words& each : records) words.insert(words.end(), each.begin(), each.end());
  return format_output(words, [](std::uint32_t number) { return number == kernel ? &texts : nullptr; });
}

template <class... Values> void expect_as_on_host(const char* format, Values... values) {
  std::array<char, 1024> expected = {};
  const int size = std::snprintf(expected.data(), expected.size(), format, values...);
  EXPECT_EQ(formatted({record(format, values...)}), std::string(expected.data(), size)) << format;
}

TEST(PrintedOutput, IntegersHonourLengthModifiers) {
  expect_as_on_host("%d %i %u %x %X %o", -1, -2, 4'000'000'000U, 255U, 255U, 8U);
  expect_as_on_host("%hhd %hd %hhu %hx", 200, 40'000, -1, -1);
  expect_as_on_host("%ld %lld %zu %td %jx", -1L, -5'000'000'000LL, SIZE_MAX, PTRDIFF_MIN, UINTMAX_MAX);
}

TEST(PrintedOutput, FloatingPoint) {
  expect_as_on_host("%f %.3e %g %a %lf %G", 1.5, -12345.678, 1e-20, 0.1, 1e300, 1e-7);
  expect_as_on_host("%f %F %.0f", std::nan(""), HUGE_VAL, -0.0);
}

TEST(PrintedOutput, FlagsWidthsAndPrecisions) {
  expect_as_on_host("[%-6d] [%+06d] [% d] [%#x] [%8.3f] [%.f]", 1, 2, 3, 4U, 5.0, 6.7);
  expect_as_on_host("[%*d] [%*d] [%*d] [%.*f] [%.*f] [%*.*s]", 5, 1, -5, 2, 0, 3, 2, 3.14159, -1, 2.5, 6, 2, "text");
}

TEST(PrintedOutput, CharactersTextsAndPointers) {
  expect_as_on_host("100%% %c%3c%c.", 'a', 'b', 0);
  expect_as_on_host("%s|%s|%s|%-7s|%d", "", "four", "%d five", "x", 9);
  expect_as_on_host("%p %p", reinterpret_cast<void*>(0x123456789abc), static_cast<void*>(nullptr));
}

TEST(PrintedOutput, TextsComeFromTheKernelsList) {
  EXPECT_EQ(formatted({record(TextIndex{0}, TextIndex{1}, 3), record(TextIndex{1})}), "listed and 3\nlisted");
}

TEST(PrintedOutput, OtherConversionsAreNotCarriedOut) { EXPECT_EQ(formatted({record("%n %y %d", 4)}), "%n %y 4"); }

TEST(PrintedOutput, ALengthOfZeroEndsIt) { EXPECT_EQ(formatted({record("a"), {0}, record("b")}), "a"); }

TEST(PrintedOutput, SenselessRecordsAreLeftOut) {
  Words unknown_kernel = record("x"), too_long = record("y");
  unknown_kernel[1] = kernel + 1;
  too_long[0] += 1;
  const Words text_past_end = {5, kernel, image::inline_text, 0xfffffffe, 0};
  EXPECT_EQ(formatted({record("a"), unknown_kernel, record("%d %d", 1), record(TextIndex{2}), record("%"),
                       text_past_end, record("b"), too_long}),
            "ab");
}

TEST(PrintedOutput, DamageStaysInItsRecord) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Words damaged = record("%s %d %s %f", "inline text", 5, TextIndex{1}, 2.5);
    damaged[1 + random() % (damaged.size() - 1)] = random() >> (random() % 32);
    EXPECT_TRUE(formatted({damaged, record("next")}).ends_with("next"));
  }
}

}  // namespace
}  // namespace weft::runtime
