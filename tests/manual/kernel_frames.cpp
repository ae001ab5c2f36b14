// What the manual's fragments of kernels need around them, and what they must do.
#include "tests/device/fixture.hpp"

#include <cmath>
#include <cstdlib>
#include <iostream>

#include "library/8.inc"

static_assert(weft::copyable_as_bytes<Sample>);

namespace {

#include "kernels/1.1.inc"

TEST(KernelSamples, Sum) {
  const weft::queue q;
  weft::buffer in(q, std::vector(1000, 2)), total(q, std::array{0});
#include "kernels/1.2.inc"
  EXPECT_EQ(q.read(total)[0], 2000);
}

TEST(KernelSamples, Reflection) {
  const weft::queue q;
  weft::buffer<unsigned> out(q, 1);
  const auto kernel = [out = out.data()] {
#include "kernels/2.inc"
    *out = is_on_host || (is_hopper_or_later && version < 900) ? 0 : version + 1;
  };
  const auto launch = [&] { q.launch({1, {16, 16}}, kernel); };
  if (q.device().target() != weft::target::cuda) {
    EXPECT_TRUE(weft::test::throws(weft::errc::unsupported, {"only_for"}, launch));
    return;
  }
  launch();
  EXPECT_EQ(q.read(out)[0], q.device().version() + 1);
}

TEST(KernelSamples, Assembly) {
  const weft::queue q;
  weft::buffer out(q, std::array{0.5F});
  q.for_each(1, [out = out.data()](std::size_t) {
    const float x = *out;
    float y = std::tanh(x);
    unsigned state = 1;
#include "kernels/3.inc"
#include "rocm/1.inc"
    *out = state != 0 ? y : 0;
  });
  EXPECT_NEAR(q.read(out)[0], std::tanh(0.5), 1e-3);
}

TEST(KernelSamples, ErrorPath) {
  const weft::queue q;
  q.for_each(1, [x = -2](std::size_t) {
#include "language/1.inc"
  });
  EXPECT_TRUE(weft::test::throws(weft::errc::kernel_failed, {"abort() was called at ", ": bad value -2, in"},
                                 [&] { q.wait(); }));
}

TEST(KernelSamples, ThreadsThatReturn) {
  const weft::queue q;
  constexpr unsigned n = 50;
  weft::buffer items(q, std::vector(n, 2)), sum(q, std::array{0});
  q.launch({1, 64}, [in = items.data(), sum = sum.data()] {
    const unsigned i = weft::group::rank();
#include "library/1.inc"
    if (i == 0) *sum = total;
  });
  EXPECT_EQ(q.read(sum)[0], 100);
}

TEST(KernelSamples, Atomics) {
  const weft::queue q;
  weft::buffer words(q, std::array{0, 0});
  q.launch({1, 32}, [words = words.data()] {
    int &counter = words[0], &flag = words[1];
#include "library/2.inc"
  });
  EXPECT_EQ(q.read(words), (std::vector{32, 1}));
}

TEST(KernelSamples, Vectors) {
  const weft::queue q;
  weft::buffer source(q, std::array{1.F, 2.F, 3.F, 4.F}), data(q, std::array<float, 4>{});
  q.for_each(1, [in = source.data(), floats = data.span()](std::size_t i) {
    float* const out = floats.data();
#include "library/3.inc"
    out[0] = x + y + z + w;
  });
  EXPECT_EQ(q.read(data)[0], 20);
}

TEST(KernelSamples, Views) {
  const weft::queue q;
  constexpr std::size_t height = 3, width = 4, pitch = 5;
  weft::buffer pixels(q, std::vector(height * pitch, 1.F));
#include "library/4.inc"
  EXPECT_EQ(padded.stride(0), 5);
  EXPECT_EQ(std::ranges::count(q.read(pixels), 0), 12);
}

TEST(KernelSamples, RandomNumbers) {
  const weft::queue q;
  constexpr unsigned seed = 5;
  weft::buffer<unsigned> out(q, 2);
  q.launch({1, 2}, [out = out.data()] {
#include "library/5.inc"
    out[weft::global_id().x] = random();
  });
  EXPECT_EQ(q.read(out)[1], weft::philox(seed, 1)());
}

#include "library/6.1.inc"

TEST(KernelSamples, Variables) {
  const weft::queue q;
  constexpr std::size_t n = 40;
  const std::vector host_weights(16, 2.F);
  weft::buffer<float> results(q, n);
  float* const out = results.data();
#include "library/6.2.inc"
  EXPECT_EQ(total, 40);
  EXPECT_EQ(q.read(results), std::vector(n, 2.F));
}

namespace ordinary {
#include "library/7.inc"
}  // namespace ordinary

TEST(KernelSamples, OrdinaryGlobals) {
  const weft::queue q;
  weft::buffer<double> results(q, 2);
  q.for_each(2, [out = results.data()](std::size_t i) { out[i] = ordinary::weigh(i); });
  EXPECT_NEAR(q.read(results)[1], ordinary::weigh(1), 1e-12);
}

}  // namespace
