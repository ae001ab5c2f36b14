// The headers keep their promises under -ffast-math. This is a program of its own, so that the linker cannot take an
// inline function from a file with other flags. NaNs and infinities come from bits, as they would from a file.
// RUN: weft++ -O2 -ffast-math -Wall -Wextra -Werror -I%root/include --weft-targets=cpu,vulkan %s -o %t && %t cpu vulkan
#include <weft/algorithms.hpp>
#include <weft/testing.hpp>

#include <cstdio>
#include <cstring>

namespace {

using u32 = std::uint32_t;
using weft::half, weft::bfloat16;
using weft::test::compare;

constexpr u32 nan = 0x7fffffff, infinity = 0x7f800000, minus = 0x80000000, one = 0x3f800000, two = 0x40000000;

int failures = 0;

void expect(const char* what, const weft::test::result& result) {
  if (result) return;
  std::printf("%s: %s\n", what, result.message().c_str());
  ++failures;
}

void expect(const char* what, bool holds) {
  expect(what, holds ? weft::test::result() : weft::test::result::failure("no"));
}

/// Reinterprets bytes as another type, where the optimiser cannot see them.
template <class To, class From> [[gnu::noinline]] std::vector<To> bits_as(const std::vector<From>& from) {
  std::vector<To> to(from.size() * sizeof(From) / sizeof(To));
  std::memcpy(static_cast<void*>(to.data()), from.data(), from.size() * sizeof(From));
  return to;
}

std::vector<float> floats(const std::vector<u32>& bits) { return bits_as<float>(bits); }

void check_order(const weft::queue& q) {
  weft::buffer keys(q, floats({nan, two, 0, infinity, minus | one, minus, 1, minus | infinity, one}));
  expect("min_element", weft::min_element(q, keys) == 7);
  expect("max_element", weft::max_element(q, keys) == 3);
  weft::sort(q, keys);
  expect("sort", compare(bits_as<u32>(q.read(keys)),
                         std::vector<u32>{minus | infinity, minus | one, 0, minus, 1, one, two, infinity, nan}));
}

void check_histogram(const weft::queue& q) {
  const weft::buffer items(q, floats({nan, infinity, minus | infinity, minus, minus | 1, one - 1, one, two}));
  weft::buffer<u32> counts(q, 2);
  weft::histogram(q, items, counts, 0.F, 2.F);
  expect("histogram", compare(q.read(counts), std::vector<u32>{2, 1}));
  const std::vector<float> endless = floats({infinity});
  expect("an infinite bound", weft::test::throws(weft::errc::invalid_argument, {"finite"},
                                                 [&] { weft::histogram(q, items, counts, 0.F, endless[0]); }));
  weft::buffer<float> draws(q, 1);
  expect("an infinite range", weft::test::throws(weft::errc::invalid_argument, {"finite"},
                                                 [&] { weft::fill_uniform(q, draws, 1, -3e38F, 3e38F); }));
}

/// `function(inputs[i])` must be `wanted[i]`, on the host and in a kernel.
template <class T, class Function>
void check_function(const weft::queue& q, const char* what, const std::vector<T>& inputs, const Function& function,
                    const std::vector<u32>& wanted) {
  const weft::buffer in(q, inputs);
  weft::buffer<u32> out(q, inputs.size());
  q.for_each(inputs.size(),
             [function, from = in.data(), to = out.data()](std::size_t i) { to[i] = function(from[i]); });
  expect(what, compare(q.read(out), wanted));
  std::vector<u32> on_host(inputs.size());
  std::ranges::transform(inputs, on_host.begin(), function);
  expect(what, compare(on_host, wanted));
}

/// One value stands for every NaN.
template <class T> u32 bits_of(T value) { return weft::detail::is_nan(value) ? nan : value.bits(); }

void check_small_floats(const weft::queue& q) {
  const std::vector<float> special = floats({nan, infinity, minus, 0x7f7fffff});
  check_function(q, "half", special, [](const float& x) { return bits_of(half(x)); }, {nan, 0x7c00, 0x8000, 0x7c00});
  check_function(q, "bfloat16", special, [](const float& x) { return bits_of(bfloat16(x)); },
                 {nan, 0x7f80, 0x8000, 0x7f80});
  check_function(q, "saturate", special, [](const float& x) { return bits_of(weft::fp8_e5m2::saturate(x)); },
                 {nan, 0x7b, 0x80, 0x7b});
  check_function(q, "from double", std::vector{1e300, -0x1.8p-132, 0x1.01000001p0},
                 [](double x) { return bits_of(bfloat16(x)); }, {0x7f80, 0x8003, 0x3f81});
  check_function(q, "arithmetic", std::vector<half>{0, 3, 60000}, [](half x) { return bits_of((x + x) / x); },
                 {nan, 0x4000, 0x7c00});
  check_function(q, "a vector's sum", std::vector{1e10F},
                 [](float x) { return static_cast<u32>(weft::vec{x, 1.F, -x, 2.F}.sum()); }, {2});
}

void check_random_numbers(const weft::queue& q) {
  const auto draw = [](u32 seed) {
    weft::philox generator(seed);
    u32 hash = 0;
    for (int i = 0; i < 100; ++i) hash = hash * 31 + std::bit_cast<u32>(generator.uniform(-0.3F, 0.9F));
    return hash;
  };
  // The product and the sum are exact in `double`, so this rounds once, as a fused multiply-add does.
  weft::philox generator(7);
  u32 hash = 0;
  for (int i = 0; i < 100; ++i) {
    const volatile double exact = (generator() >> 8) * 0x1p-24 * double{0.9F + 0.3F} - double{0.3F};
    hash = hash * 31 + std::bit_cast<u32>(static_cast<float>(exact));
  }
  check_function(q, "uniform", std::vector<u32>{7}, draw, {hash});
}

void check_atomics(const weft::queue& q) {
  weft::buffer extremes(q, floats({nan, nan, infinity}));
  q.for_each(2, [to = extremes.data()](std::size_t i) {
    weft::atomic_min(to[0], i + 1.F);
    weft::atomic_max(to[1], i + 1.F);
    weft::atomic_min(to[2], i + 1.F);
  });
  expect("atomic_min and atomic_max", compare(bits_as<u32>(q.read(extremes)), std::vector{one, two, one}));
}

void check_testing() {
  const std::vector<u32> values = {nan, infinity, minus | infinity, one};
  for (const u32 got : values) {
    for (const u32 wanted : values) {
      const std::vector<float> a = floats({got}), b = floats({wanted});
      expect("compare", static_cast<bool>(compare(a, b, {.ulps = 4, .absolute = 1, .relative = 1})) == (got == wanted));
      expect("ulp_error", (weft::test::ulp_error(a[0], b[0]) < 1) == (got == wanted));
    }
  }
  const std::vector<half> halves = {half::from_bits(0x7e00)};
  expect("a half NaN", compare(halves, floats({nan})) && !compare(halves, floats({one}), {.absolute = 1e9}));
  const auto drawn = bits_as<u32>(weft::test::generate(200, weft::test::any<float>{}));
  expect("any", std::ranges::count(drawn, infinity) != 0 && std::ranges::count(drawn, 0x7fc00000) != 0);
}

}  // namespace

/// The arguments name the targets that it was compiled for.
int main(int argc, char** argv) try {
  check_testing();
  for (const weft::device& device : weft::devices()) {
    if (std::none_of(argv + 1, argv + argc, [&](const char* name) { return device.name().starts_with(name); }))
      continue;
    std::printf("on %s\n", device.name().c_str());
    const weft::queue q(device);
    check_order(q);
    check_histogram(q);
    check_small_floats(q);
    check_random_numbers(q);
    check_atomics(q);
  }
  return failures == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
