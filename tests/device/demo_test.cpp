// The demo draws the host's picture on every device.
//
// All draw the same random numbers, so a path differs only by rounding. That is invisible, except on
// the rare path that grazes an edge or bounces between spheres and so goes elsewhere. Two pictures are
// the same if their pixels agree to a thousandth, except for a few that are scattered.
#include "examples/path_tracer/render.hpp"
#include "examples/path_tracer/still_life.hpp"
#include "fixture.hpp"

#include <array>
#include <cmath>

namespace weft_test {
namespace {

using tracer::Vec3;
using Picture = std::vector<Vec3>;

constexpr u32 width = 160, height = 96, samples = 4, tile_side = 8;
constexpr u32 max_strays = width * height / 200, max_strays_in_a_tile = tile_side * tile_side / 8;

testing::AssertionResult same_picture(const Picture& got, const Picture& expected) {
  const auto agrees = [](float a, float b) { return std::abs(a - b) <= 1e-3F * b; };
  std::array<u32, width / tile_side*(height / tile_side)> strays_by_tile = {};
  u32 strays = 0;
  for (u32 pixel = 0; pixel < width * height; ++pixel) {
    const Vec3 a = got[pixel], b = expected[pixel];
    if (agrees(a.x, b.x) && agrees(a.y, b.y) && agrees(a.z, b.z)) continue;
    if (!std::isfinite(a.x + a.y + a.z)) return testing::AssertionFailure() << "pixel " << pixel << " is not finite";
    ++strays;
    ++strays_by_tile[pixel / width / tile_side * (width / tile_side) + pixel % width / tile_side];
  }
  const u32 worst = std::ranges::max(strays_by_tile);
  return testing::AssertionResult(strays <= max_strays && worst <= max_strays_in_a_tile)
         << strays << " of " << width * height << " pixels differ, at most " << worst << " in one tile";
}

tracer::Scene scene_of(const std::vector<tracer::Sphere>& spheres) {
  return {tracer::still_life_camera(width, height), spheres};
}

Picture draw_on_host(const std::vector<tracer::Sphere>& spheres, u32 first_sample = 0) {
  const tracer::Scene scene = scene_of(spheres);
  return tabulate(width * height, [&](u32 pixel) {
    return tracer::sum_of_samples(scene, pixel, first_sample, first_sample + samples) / samples;
  });
}

SUITE_ON_EVERY_DEVICE(Demo);

TEST_P(Demo, DrawsTheHostsPicture) {
  const auto spheres = tracer::still_life_spheres();
  const Picture picture = tracer::render(q, scene_of(spheres), samples, [](u32, u32) {}).picture;
  const testing::AssertionResult verdict = same_picture(picture, draw_on_host(spheres));
  EXPECT_TRUE(verdict);
  std::printf("%s: %s\n", GetParam().name().c_str(), verdict.message());
}

TEST(DemoComparison, NoticesSmallFaults) {
  auto spheres = tracer::still_life_spheres();
  const Picture right = draw_on_host(spheres);
  EXPECT_FALSE(same_picture(draw_on_host(spheres, 1), right)) << "other random numbers";

  Picture brighter = right, patched = right;
  for (Vec3& pixel : brighter) pixel.z *= 1.002F;
  EXPECT_FALSE(same_picture(brighter, right));
  std::fill_n(&patched[50 * width], 32, Vec3{0, 0, 0});
  std::fill_n(&patched[51 * width], 32, Vec3{0, 0, 0});
  EXPECT_FALSE(same_picture(patched, right));

  spheres.back().radius *= 1.01F;
  EXPECT_FALSE(same_picture(draw_on_host(spheres), right)) << "one marble is larger";
}

}  // namespace
}  // namespace weft_test
