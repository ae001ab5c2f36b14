// Eigen's types of a fixed size, unchanged, in kernels.
#include "fixture.hpp"

#include <eigen3/Eigen/Dense>

#include <array>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(EigenLibrary);

using Nine = std::array<float, 9>;

constexpr test::trial nearly{.count = 100, .within = {.absolute = 1e-3, .relative = 1e-3}};

template <class Expression> auto numbers(const Expression& expression) {
  using Plain = Expression::PlainObject;
  std::array<typename Plain::Scalar, Plain::SizeAtCompileTime> all;
  Eigen::Map<Plain>(all.data()) = expression;
  return all;
}

/// Far from singular, and with eigenvalues that are far apart.
Nine any_matrix(philox& random) {
  Nine all;
  for (int i = 0; i < 9; ++i) all[i] = random.uniform(-0.5F, 0.5F) + (i % 4 == 0 ? 2.F + i : 0);
  return all;
}

TEST_P(EigenLibrary, Expressions) {
  const auto compute = [](const Nine& first, const Nine& second) {
    const Eigen::Map<const Eigen::Matrix3f> a(first.data()), b(second.data());
    Eigen::Matrix4f large;
    large << a, b.col(0), b.row(1), 20;
    Eigen::Index row = 0, column = 0;
    const float most = (a - b).cwiseAbs().maxCoeff(&row, &column);
    return std::tuple(numbers(a * b.transpose() + 2 * Eigen::Matrix3f::Identity()), numbers(a.inverse()),
                      numbers(large.inverse()), a.determinant(), numbers(a.col(0).cross(b.col(1)).normalized()),
                      numbers(a.colwise().sum()), numbers((a.array() > 0).select(a.array().sqrt(), b.array().exp())),
                      most, a(row, column), numbers(large.block<2, 2>(row, column)),
                      numbers(a.triangularView<Eigen::Upper>().solve(b.col(2))), a.col(1).stableNorm());
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, nearly, any_matrix, any_matrix));
}

TEST_P(EigenLibrary, Geometry) {
  const auto compute = [](const Nine& in) {
    const Eigen::Vector3f axis = Eigen::Vector3f(in[0], in[1], in[2]).normalized(), point(in[3], in[4], in[5]);
    const Eigen::Quaternionf turn(Eigen::AngleAxisf(in[6], axis));
    const Eigen::Affine3f move = Eigen::Translation3f(point) * turn * Eigen::Scaling(2.F);
    return std::tuple(numbers(turn.slerp(0.3F, Eigen::Quaternionf::Identity()).coeffs()),
                      numbers(move.inverse() * axis), numbers(Eigen::Quaternionf(turn.toRotationMatrix()) * point),
                      Eigen::AlignedBox3f(-axis.cwiseAbs(), axis.cwiseAbs()).exteriorDistance(point));
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, nearly, any_matrix));
}

TEST_P(EigenLibrary, Solvers) {
  const auto compute = [](const Nine& in) {
    const Eigen::Matrix3f a(in.data()), symmetric = a * a.transpose();
    const Eigen::Vector3f b(1, 2, 3);
    return std::tuple(numbers(a.partialPivLu().solve(b)), numbers(symmetric.llt().solve(b)),
                      numbers(symmetric.ldlt().solve(b)), numbers(a.householderQr().solve(b)),
                      numbers(a.fullPivLu().solve(b)));
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, nearly, any_matrix));
}

TEST_P(EigenLibrary, Spectra) {
  const auto compute = [](const Nine& in) {
    const Eigen::Matrix3f a(in.data()), symmetric = a + a.transpose();
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f> direct;
    return std::tuple(numbers(direct.computeDirect(symmetric).eigenvalues()),
                      numbers(Eigen::SelfAdjointEigenSolver<Eigen::Matrix3f>(symmetric).eigenvalues()),
                      numbers(Eigen::JacobiSVD<Eigen::Matrix3f>(a).singularValues()));
  };
  EXPECT_TRUE(test::compare_with_host(q, compute, nearly, any_matrix));
}

TEST_P(EigenLibrary, TypesAreArgumentsAndElements) {
  buffer points(q, tabulate(64, [](u32 i) { return Eigen::Vector3f(i, 1, 2); }));
  const Eigen::Matrix3f twice = 2 * Eigen::Matrix3f::Identity();
  const auto kernel = [](Eigen::Vector3f* all, const Eigen::Matrix3f& map) {
    Eigen::Vector3f& mine = all[local_id().x];
    mine = group::reduce(Eigen::Vector3f(map * mine), std::plus{});
  };
  q.launch(threads(64, 64), kernel, points, twice);
  EXPECT_TRUE(compare(q, points, std::vector(64, Eigen::Vector3f(64 * 63, 128, 256))));
}

}  // namespace
}  // namespace weft_test
