// fast_float, with texts so near to a tie that it needs its big numbers.
// REQUIRES: full, fast_float
// RUN: weft++ --weft-targets=%one_cpu,check,vulkan,opencl -I%inputs %s -o %t && %t
#include "libraries.hpp"

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <tuple>

using Text = std::array<char, 128>;

/// Returns the exact middle between two doubles, that with one digit changed, or a short number.
Text any_text(weft::philox& random) {
  Text text{};
  const int kind = weft::test::between(0, 3)(random);
  const std::uint64_t odd = weft::test::between(std::uint64_t{1} << 53, (std::uint64_t{1} << 54) - 1)(random) | 1;
  if (kind == 0) {
    std::snprintf(text.data(), text.size(), "%llue%d", static_cast<unsigned long long>(odd >> odd % 47),
                  weft::test::between(-345, 310)(random));
    return text;
  }
  // Dividing by two is multiplying by five, and moving the point.
  const int halvings = weft::test::between(10, 100)(random);
  std::string digits = std::to_string(odd);
  for (int step = 0; step < halvings; ++step) {
    int carry = 0;
    for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, carry /= 10)
      *digit = static_cast<char>('0' + (carry += 5 * (*digit - '0')) % 10);
    if (carry != 0) digits.insert(digits.begin(), static_cast<char>('0' + carry));
  }
  digits.back() = static_cast<char>(digits.back() + kind - 2);
  std::snprintf(text.data(), text.size(), "-%se-%d", digits.c_str(), halvings);
  return text;
}

int main() {
  library_test::compare(
      "from_chars", {},
      [](const Text& text) {
        const char *const first = text.data(), *const last = first + std::strlen(first);
        double wide = 0;
        float narrow = 0;
        const auto [end, error] = fast_float::from_chars(first, last, wide);
        fast_float::from_chars(first, last, narrow);
        return std::tuple(std::bit_cast<std::uint64_t>(wide), std::bit_cast<std::uint32_t>(narrow), end - first,
                          static_cast<int>(error));
      },
      any_text);
  return library_test::status;
}
