// What WebAssembly's ABI, musl and Emscripten's libc++ do in their own way. Kernels must agree with the host.
#include "expect.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdarg>
#include <cstdlib>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

/// The function gets numbers that the compiler cannot know.
template <class Function> bool agrees(const weft::queue& q, const Function& function) {
  using Result = decltype(function(0));
  const std::vector inputs{1, 2, 7, 23, 1000};
  const weft::buffer given(q, inputs);
  weft::buffer<Result> results(q, inputs.size());
  q.for_each(inputs.size(), [=, in = given.span(), out = results.span()](std::size_t i) { out[i] = function(in[i]); });
  return std::ranges::equal(q.read(results), inputs, {}, {}, function);
}

struct Triple {
  int first;
  long second;
  char third;

  friend bool operator==(const Triple&, const Triple&) = default;
};

[[gnu::noinline]] Triple rotate(Triple given) { return {given.third, given.first, static_cast<char>(given.second)}; }

long weigh(int first, ...) {  // NOLINT(cert-dcl50-cpp)
  va_list rest;
  va_start(rest, first);
  long sum = first + 3L * va_arg(rest, int);
  sum += 5L * va_arg(rest, int);
  sum += 7L * va_arg(rest, int);
  sum += 11 * va_arg(rest, long);
  sum += 13 * va_arg(rest, Triple).second;
  sum += static_cast<long>(va_arg(rest, double));
  va_end(rest);
  return sum;
}

struct Shape {
  virtual ~Shape() = default;
  virtual int area(int side) const { return side * side; }
};
struct Triangle : Shape {
  int area(int side) const override { return side * side / 2; }
};

int twice(int x) { return 2 * x; }
int negated(int x) { return -x; }
int (*const operations[])(int) = {twice, negated};
int (*chosen)(int) = twice;
const char* const names[] = {"one", "three"};

int checked_square(int x) {
  if (x > 1000) throw std::out_of_range("too large");
  return x * x;
}
template <int Side> int from_static(int x) {
  static const int square = [] { return checked_square(static_cast<int>(std::sqrt(Side * Side))); }();
  return square + x;
}

}  // namespace

int main() {
  const weft::queue q;
  EXPECT(agrees(q, [](int x) { return rotate({x, x + 1, 'a'}); }));
  EXPECT(agrees(q, [](int x) { return weigh(x, 2, x, 4, 5'000'000'000L * x, Triple{1, x, 3}, 2.5 * x); }));
  EXPECT(agrees(q, [](int x) { return std::div(100, x).quot * 1000 + std::ldiv(5'000'000'001, x).rem; }));
  EXPECT(agrees(q, [](int x) { return std::complex<float>(x, 2) * std::complex<float>(3, -x); }));
  EXPECT(agrees(q, [](int x) { return static_cast<long>((x + 0x1p62L) / 2 * 2); }));
  // SwiftShader's own conversion would round this twice.
  EXPECT(agrees(q, [](int x) { return static_cast<float>(0x80000081U + (x << 9)); }));
  EXPECT(agrees(q, [](int x) { return std::ilogb(x == 1 ? NAN : x - 2.f); }));
  EXPECT(agrees(q, [](int x) { return operations[x % 2](x) + names[x % 2][2]; }));
  chosen = negated;
  EXPECT(agrees(q, [](int x) { return chosen(x); }));
  EXPECT(agrees(q, [](int x) { return from_static<12>(x); }));
  // This initialiser throws when the launch tries it, and no thread needs it.
  EXPECT(agrees(q, [](int x) { return x < 0 ? from_static<2000>(x) : x; }));
  EXPECT(agrees(q, [](int x) {
    const Shape square;
    const Triangle triangle;
    return (x % 2 == 0 ? square : static_cast<const Shape&>(triangle)).area(x);
  }));
  EXPECT(agrees(q, [](int x) {
    int values[] = {5, x, 9, 3, x / 2, 8};
    std::sort(values, values + 3 + x % 4);
    return values[1] * 100 + values[2];
  }));
  EXPECT(agrees(q, [](int x) {
    const std::string digits = std::to_string(x);
    return digits.size() * 100 + digits.back();
  }));
  EXPECT(agrees(q, [](int x) { return *std::make_shared<int>(x) + std::vector<int>(x % 5 + 1, 3).back(); }));
}
