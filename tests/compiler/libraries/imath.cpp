// Imath's vectors, matrices, rotations and half. Its types are arguments and results as they are.
// REQUIRES: full, imath
// RUN: weft++ --weft-targets=%one_cpu,check,vulkan,opencl -I%inputs %s -o %t -lImath && %t
#include "libraries.hpp"

#include <Imath/ImathBoxAlgo.h>
#include <Imath/ImathEuler.h>
#include <Imath/ImathMatrixAlgo.h>
#include <Imath/ImathQuat.h>
#include <Imath/half.h>

#include <array>
#include <cstdint>
#include <tuple>

using library_test::compare;

std::array<float, 3> numbers(const Imath::V3f& v) { return {v.x, v.y, v.z}; }

int main() {
  const auto any_vector = [](weft::philox& random) {
    return std::array{random.uniform(0.2F, 1.F), random.uniform(0.2F, 1.F), random.uniform(0.2F, 1.F)};
  };
  const Imath::M44f captured = Imath::M44f().translate(Imath::V3f(1, 2, 3));
  compare(
      "transforms", {.count = 200, .within = {.absolute = 1e-4, .relative = 1e-4}},
      [captured](std::array<float, 3> first, std::array<float, 3> second) {
        const Imath::V3f angles(first[0], first[1], first[2]), point(second[0], second[1], second[2]);
        const Imath::Eulerf euler(angles, Imath::Eulerf::ZXY);
        const Imath::M44f move = Imath::M44f().scale(point) * euler.toMatrix44() * captured;
        Imath::V3f scale, shear, rotation, translation, hit(0);
        Imath::extractSHRT(move, scale, shear, rotation, translation);
        const Imath::Quatf turn = slerp(euler.toQuat(), Imath::Quatf().setRotation(angles, point), 0.3F);
        const Imath::Box3f box = transform(Imath::Box3f(-point, point), move);
        intersects(box, Imath::Line3f(Imath::V3f(-9), translation), hit);
        return std::tuple(numbers(point * move.inverse(true)), numbers(point * move.gjInverse()), move.determinant(),
                          numbers(scale), numbers(rotation), numbers(turn.rotateVector(point)), numbers(hit),
                          numbers(Imath::Eulerf(euler.toMatrix33(), Imath::Eulerf::XYZ)));
      },
      any_vector, any_vector);

  // Without F16C, a half becomes a float through a table in the shared library.
  compare(
      "half", {},
      [](float x) {
        const Imath::half rounded(x);
        return std::tuple(rounded.bits(), static_cast<float>(rounded), rounded.round(5).bits());
      },
      weft::test::between(-70000.F, 70000.F));

  library_test::on_every_device("a singular matrix", [](const weft::queue& q) {
    weft::buffer<Imath::M44f> matrices(q, std::array{Imath::M44f(0.F)});
    return weft::test::throws(weft::errc::kernel_failed, {"invalid_argument", "Cannot invert singular matrix"}, [&] {
      q.for_each(1, [matrices = matrices.data()](std::size_t i) { matrices[i].invert(true); });
      q.wait();
    });
  });
  return library_test::status;
}
