// Each thread has its own errno and thread_local variables, and parses numbers as the host does.
// RUN: weft++ -O1 --weft-targets=cpu,check -I%inputs %s -o %t && %t
#include "libraries.hpp"

#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

using Text = std::array<char, 1200>;
using weft::test::between;

thread_local int calls = 7;
thread_local std::array<int, 3> table{1, 2, 3};

int count(int step) {
  thread_local std::array<int, 40> seen;
  return calls += ++seen[step] + table[step % 3]++;
}

/// Returns an edge case, a random number, or the exact middle between two numbers, with or without a last digit more.
Text any_text(weft::philox& random) {
  static constexpr std::array edges{"",
                                    " +.e1",
                                    "-0",
                                    "1e",
                                    "1.e+x",
                                    "..1",
                                    "-InFinit",
                                    "infinity!",
                                    "nan(_",
                                    "NAN()1",
                                    "0x",
                                    "0x.p1",
                                    "0X.8p-1073",
                                    "0x1.00000000000008000000001",
                                    "0x1p1024",
                                    "1e400",
                                    "-1e-400",
                                    "0e99999999999999999999",
                                    "1e-99999999999999999999",
                                    "4.9e-324",
                                    "2.4703282292062327e-324",
                                    "1.7976931348623158e308",
                                    "1.7976931348623159e308",
                                    "99999999999999999999",
                                    "-9223372036854775809",
                                    "0.000001e6",
                                    "3.4028236e38"};
  Text text{};
  const int kind = between(0, 4)(random), digits = between(0, 25)(random);
  const double x = std::ldexp(between(1.0, 2.0)(random), between(-1074, 1022)(random));
  const auto y = static_cast<float>(std::ldexp(between(1.0, 2.0)(random), between(-149, 126)(random)));
  const char* const edge = edges[between<std::size_t>(0, edges.size() - 1)(random)];
  if (kind == 0) std::snprintf(text.data(), text.size(), "%s", edge);
  if (kind == 1) std::snprintf(text.data(), text.size(), "%.*g", digits, -x);
  if (kind == 2) std::snprintf(text.data(), text.size(), "%.*a", digits, double{y} * 1.1);
  if (kind == 3)
    std::snprintf(text.data(), text.size(), "%.160f%d", 0.5 * y + 0.5 * std::nextafter(y, 0.F), digits % 2);
  if (kind == 4)
    std::snprintf(text.data(), text.size(), "%.1080Lf",
                  0.5L * std::fmin(x, 1e99) + 0.5L * std::nextafter(std::fmin(x, 1e99), 0));
  if (kind == 4 && digits % 2 == 0) text[std::string_view(text.data()).size() - 1] = '1';
  return text;
}

int main() {
  library_test::compare(
      "parsing", {.count = 600},
      [](const Text& text) {
        char* end = nullptr;
        errno = 0;
        const double wide = std::strtod(text.data(), &end);
        const bool wide_is_out_of_range = std::exchange(errno, 0) == ERANGE;
        const long whole = std::strtol(text.data(), nullptr, 10);
        const bool whole_is_out_of_range = errno == ERANGE;
        return std::tuple(std::bit_cast<std::uint64_t>(wide), end - text.data(), wide_is_out_of_range, whole,
                          whole_is_out_of_range, std::bit_cast<std::uint32_t>(std::strtof(text.data(), nullptr)));
      },
      any_text);

  calls = 0;  // This is the host's own.
  library_test::on_every_device("thread_local and stoi", [](const weft::queue& q) {
    weft::buffer<int> out(q, 40);
    const auto launch = [&](std::size_t zeros) {
      q.for_each(out.size(), [zeros, out = out.data()](int i) {
        count(i);
        out[i] = count(i) + std::stoi("1" + std::string(zeros, '0'));
      });
      return q.read(out);
    };
    const std::vector<int> got = launch(3);
    for (int i = 0; i < 40; ++i)
      if (got[i] != 1000 + 7 + (1 + i % 3 + 1) + (2 + i % 3 + 2)) return weft::test::result::failure("a wrong sum");
    return weft::test::throws(weft::errc::kernel_failed, {"out_of_range", "stoi"}, [&] { launch(30); });
  });
  return library_test::status;
}
