// Small forms of what the libraries in ../libraries do.
// RUN: weft++ --weft-targets=cpu,check,vulkan -I%inputs -isystem %inputs/system_library %s -o %t && %t
#include "libraries.hpp"

#include <careless.hpp>

#include <alloca.h>

#include <array>
#include <cstddef>

using library_test::compare;
using weft::test::between;

int scale = 3;

int main() {
  compare(
      "unaligned words, and a run-time size beside a global", {.count = 64},
      [](int dashes) {
        std::array<char, 16> text{};
        careless::stamp(text.data(), dashes);
        int* const products = static_cast<int*>(alloca((dashes + 1) * sizeof(int)));
        for (int i = 0; i <= dashes; ++i) products[i] = i * scale;
        text.back() = static_cast<char>(products[dashes / 2] + (dashes > 2 && careless::highest_leaf() > 0 ? 1 : 0));
        return text;
      },
      between(0, 9));

  compare(
      "polynomials of long double", {.count = 64},
      [](double real) {
        const long double x = real, inner = ((0.3L * x + 0.1L) * x - 7) * x + 2;
        long double outer = x;
        for (const long double coefficient : {0.7L, -1.1L, 5.L}) {
          outer *= inner;
          outer += coefficient;
        }
        return std::array{static_cast<double>(inner), static_cast<double>(outer)};
      },
      between(-2.0, 2.0));

  library_test::on_every_device("a library's write of its own variable", [](const weft::queue& q) {
    weft::buffer<int> out(q, 1);
    const auto has_problem = [&](int code) {
      q.for_each(1, [code, out = out.data()](std::size_t) { *out = careless::problem_with(code) != nullptr ? 1 : 0; });
      return q.read(out)[0] != 0;
    };
    if (has_problem(1)) return weft::test::result::failure("a good code has a problem");
    return weft::test::throws(weft::errc::kernel_failed, {"message' was written"}, [&] { has_problem(-1); });
  });
  return library_test::status;
}
