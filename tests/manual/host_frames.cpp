// What the manual's fragments of host code need around them, and what they must do.
#include "tests/device/fixture.hpp"

#include <weft/algorithms.hpp>
#include <weft/interop.hpp>
#include <weft/texture.hpp>
#include <weft/unified_resource.hpp>

#include <numeric>

namespace {

void saxpy(std::span<float> y, float a, std::span<const float> x) {
  if (const std::size_t i = weft::global_id().x; i < y.size()) y[i] += a * x[i];
}

template <int Threads> void scale(std::span<float> items) {
  weft::fixed_group_size<Threads>();
  if (const std::size_t i = weft::global_id().x; i < items.size()) items[i] *= 2;
}

TEST(HostSamples, HostApi) {
  const std::vector host_vector(10, 3.F);
#include "host-api/1.inc"
  EXPECT_EQ(result, std::vector(10, 6.F));
}

TEST(HostSamples, Events) {
  const weft::queue q, other;
  constexpr auto blur = [](float* out, const float* in) { *out = *in; };
  weft::buffer in(q, std::array{1.F}), out(q, std::array{0.F});
  const weft::grid grid{1, 1};
#include "host-api/3.inc"
  EXPECT_GE(took.count(), 0);
  EXPECT_EQ(other.read(out)[0], 1);
}

TEST(HostSamples, HeapSize) {
#include "host-api/2.inc"
  EXPECT_EQ(q.device().heap_size(), std::uint64_t{2} << 30);
}

TEST(HostSamples, Algorithms) {
  const weft::queue q;
#include "algorithms/1.inc"
  EXPECT_NEAR(count, 0.02275 * (1 << 20), 1000);
  EXPECT_NEAR(top_ten, 45, 5);
}

TEST(HostSamples, Views) {
  const weft::queue q;
#include "algorithms/2.inc"
  EXPECT_NEAR(energy, 1000, 200);
  EXPECT_GE(above, 995U);
  EXPECT_EQ(q.read(y)[998], 499 * 500);
}

TEST(HostSamples, Projections) {
  const weft::queue q;
#include "algorithms/3.inc"
  EXPECT_EQ(place, 1U);
}

#include "tuning/1.1.inc"

TEST(HostSamples, Tuning) {
  const weft::queue q;
  weft::buffer items(q, std::vector(5000, 1.F));
#include "tuning/1.2.inc"
  EXPECT_EQ(q.read(items), std::vector(5000, 2.F));
}

TEST(HostSamples, Overlap) {
  const weft::queue q;
  constexpr std::size_t n = 4000;
  weft::pinned_buffer<float> host(q, n);
  std::ranges::fill(host, 3.F);
#include "scheduling/1.inc"
  EXPECT_EQ(std::ranges::count(host, 9.F), n);
}

TEST(HostSamples, HostTasks) {
  const weft::queue q;
  weft::buffer image(q, std::vector(100, 0.F));
  std::vector<float> saved(10);
  const auto save = [&](int step, std::span<float> pixels) { saved[step] = pixels.back(); };
#include "scheduling/5.inc"
  EXPECT_EQ(saved, (std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}));
}

TEST(HostSamples, AllReduce) {
  const std::vector own_gradient(100, 2.F);
#include "scheduling/7.inc"
  EXPECT_EQ(queues.back().read(gradients.back()), std::vector(100, 2.F * queues.size()));
}

TEST(HostSamples, Indirect) {
  const weft::queue q;
  weft::buffer values(q, std::vector{-1.F, 2.F, -3.F, 4.F}), kept(q, std::vector(4, 7.F));
#include "launches/1.inc"
  EXPECT_EQ(q.read(kept), (std::vector{4.F, 16.F, 7.F, 7.F}));
}

#include "launches/2.1.inc"

TEST(HostSamples, Cooperative) {
  const weft::queue q;
  std::vector impulse(1000, 0.F);
  impulse[133] = 1024;
  weft::buffer values(q, impulse), spare(q, impulse);
#include "launches/2.2.inc"
  EXPECT_EQ(q.read(values)[128], 252);  // 10 choose 5
}

TEST(HostSamples, Textures) {
  const weft::queue q;
#include "textures/1.inc"
  EXPECT_TRUE(weft::test::compare(std::span(result).first(8), std::vector{0., 0., .125, .375, .625, .875, 1., 1.},
                                  {.absolute = 0.01}));
}

TEST(HostSamples, Unified) {
  const weft::queue q;
  if (!q.device().has(weft::feature::unified_memory)) GTEST_SKIP() << "the device lacks unified_memory";
#include "scheduling/2.inc"
  EXPECT_EQ(sums, (std::pmr::vector<int>{3, 0, 12}));
  EXPECT_EQ(last, 1998);
}

TEST(HostSamples, PitchedCopy) {
  const weft::queue q;
  constexpr std::size_t height = 40, width = 30;
  const weft::buffer pixels(q, weft_test::tabulate(height * width, [](unsigned i) { return static_cast<float>(i); }));
#include "scheduling/3.inc"
  EXPECT_EQ(corner[17], width + 1);
}

TEST(HostSamples, Graph) {
  const weft::queue q;
  weft::buffer x(q, std::vector(10, 1.F)), y(q, std::vector(10, 0.F));
#include "scheduling/4.inc"
  EXPECT_EQ(q.read(y)[9], 100 * 50);
#include "scheduling/6.inc"
  EXPECT_EQ(fill.group_threads, 128U);
}

TEST(HostSamples, ForeignKernel) {
  if (!weft::why_absent(weft::target::opencl).empty()) GTEST_SKIP() << "it needs an OpenCL device";
#include "interop/1.inc"
  EXPECT_EQ(q.read(data), std::vector(256, 3.F));
}

TEST(HostSamples, AdoptedMemory) {
#include "interop/2.inc"
  EXPECT_EQ((*numbers)[999], 999);
}

TEST(HostSamples, Porting) {
  const weft::queue q;
  constexpr std::size_t n = 10;
  const std::vector host(n, 1.F);
#include "porting/1.inc"
  EXPECT_EQ(result, std::vector(n, 3.F));
}

void blur(std::span<double> image) {
  if (const std::size_t i = weft::global_id().x; i < image.size()) image[i] = (image[i] + 3 * image[i]) / 4;
}

#include "testing/1.inc"

}  // namespace
