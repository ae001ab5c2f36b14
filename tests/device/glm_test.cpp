// GLM, unchanged, in kernels.
#include "fixture.hpp"

#define GLM_ENABLE_EXPERIMENTAL
#include <glm/ext.hpp>
#include <glm/glm.hpp>

#include <array>
#include <bit>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Glm);

constexpr test::trial nearly{.count = 200, .within = {.absolute = 2e-4, .relative = 2e-4}};

template <class Scalar = float, class... Values> auto scalars(const Values&... values) {
  static_assert(sizeof(Scalar) == 4);
  return std::tuple(std::bit_cast<std::array<Scalar, sizeof(Values) / 4>>(values)...);
}

glm::vec3 any_point(philox& random) {
  return {random.uniform(0.2F, 1), random.uniform(-1.F, -0.2F), random.uniform(0.2F, 1)};
}

TEST_P(Glm, Geometry) {
  const auto compute = [](glm::vec3 a, glm::vec3 b) {
    const glm::vec3 unit = glm::normalize(a);
    glm::vec2 hit(0);
    float distance = 0;
    const bool hits = glm::intersectRayTriangle(glm::vec3(0), unit, {9, 0, 0}, {0, -9, 0}, {0, 0, 9}, hit, distance);
    return scalars(glm::cross(a, b), glm::reflect(b, unit), glm::refract(unit, glm::vec3(0, 1, 0), 0.7F),
                   glm::faceforward(a, b, unit), glm::distance(a, b), glm::mix(a, b, glm::lessThan(a, b)),
                   glm::smoothstep(-1.F, 1.F, a), glm::clamp(a * 3.F, -b, glm::abs(b) + 1.F), hit, distance,
                   hits ? 1.F : 0.F, glm::pow(glm::abs(a), b), glm::atan(a, b), glm::inversesqrt(glm::abs(b)),
                   a[a.x < 0.5F ? 1 : 2]);
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, nearly, any_point, any_point));
}

TEST_P(Glm, MatricesAndQuaternions) {
  const auto compute = [](glm::vec3 a, glm::vec3 b) {
    const glm::mat4 model = glm::scale(glm::rotate(glm::translate(glm::mat4(1), a), b.x, a), b + 2.F);
    const glm::mat4 camera = glm::perspective(1.F, 1.5F, 0.1F, 10.F) * glm::lookAt(a * 4.F, -b, {0, 1, 0});
    const glm::quat turn = glm::angleAxis(a.x, glm::normalize(b));
    return scalars(glm::inverse(model), glm::determinant(model), camera * glm::vec4(b, 1),
                   glm::inverseTranspose(glm::mat3(model)), glm::outerProduct(a, glm::vec2(b)),
                   glm::slerp(turn, glm::quat(b), 0.3F), glm::quat_cast(glm::mat3_cast(turn)), glm::eulerAngles(turn),
                   turn * a, glm::column(model, a.x < 0.5F ? 0 : 3), glm::value_ptr(model)[13]);
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, nearly, any_point, any_point));
}

TEST_P(Glm, NoiseAndColour) {
  const auto compute = [](glm::vec3 a) {
    return scalars(glm::perlin(glm::vec2(a)), glm::convertLinearToSRGB(glm::abs(a)),
                   glm::rgbColor(glm::abs(a) * glm::vec3(300, 1, 1)));
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, nearly, any_point));
}

TEST_P(Glm, IntegersAndPacking) {
  const auto compute = [](u32 x, u32 y) {
    const glm::uvec2 both(x, y);
    glm::uvec2 high, low;
    glm::umulExtended(both, glm::uvec2(y, 3), high, low);
    // No half here is NaN, whose bits may change.
    const glm::vec2 halves = glm::unpackHalf2x16(x & 0xbfffbfff);
    return scalars<u32>(glm::bitCount(both), glm::findMSB(both), glm::findLSB(both), glm::bitfieldReverse(both),
                        glm::bitfieldExtract(both, 3, 9), glm::bitfieldInterleave(x, y), high, low, halves,
                        glm::packHalf2x16(halves), glm::packUnorm4x8(glm::unpackUnorm4x8(y)),
                        glm::floatBitsToUint(halves));
  };
  EXPECT_TRUE(test::compare_with_host(q, compute));
}

TEST_P(Glm, TypesLiveInBuffersAndSharedMemory) {
  const auto points = test::generate(64, any_point);
  buffer data(q, points);
  q.launch(threads(64, 64), [data = data.data(), shift = glm::translate(glm::mat4(1), glm::vec3(1, 2, 3))] {
    auto& tile = shared<glm::vec3[64]>();
    tile[local_id().x] = glm::vec3(shift * glm::vec4(data[local_id().x], 1));
    group::barrier();
    data[local_id().x] =
        group::reduce(tile[63 - local_id().x], [](glm::vec3 a, glm::vec3 b) { return glm::max(a, b); });
  });
  glm::vec3 most = points[0];
  for (const glm::vec3 point : points) most = glm::max(most, point);
  EXPECT_TRUE(compare(q, data, std::vector(64, most + glm::vec3(1, 2, 3))));
}

}  // namespace
}  // namespace weft_test
