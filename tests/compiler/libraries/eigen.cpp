// Eigen's matrices of run-time size. The products are large enough to take the blocked algorithm.
// REQUIRES: full, eigen
// RUN: weft++ --weft-targets=%one_cpu,check -I%inputs %s -o %t && %t
#include "libraries.hpp"

#include <eigen3/Eigen/Dense>

#include <array>

using Eigen::MatrixXd;
using Eigen::VectorXd;
using library_test::compare;

/// Returns a matrix that is far from singular.
MatrixXd matrix_for(int size, double seed) {
  return MatrixXd::NullaryExpr(size, size, [=](Eigen::Index row, Eigen::Index column) {
    return 1 / (seed + static_cast<double>(row + 2 * column)) + (row == column ? 3.0 + static_cast<double>(row) : 0);
  });
}

std::array<double, 3> summary(const VectorXd& values) { return {values[0], values.sum(), values.norm()}; }

int main() {
  const weft::test::trial close{.count = 32, .within = {.absolute = 1e-11, .relative = 1e-11}};
  const weft::test::between size(2, 24);
  const weft::test::between seed(1.0, 2.0);
  compare(
      "products", close,
      [](int n, double x) {
        const MatrixXd a = matrix_for(n, x), square = a * a.transpose();
        return summary(square * VectorXd::LinSpaced(n, 1, 2));
      },
      size, seed);
  compare(
      "LU", close, [](int n, double x) { return summary(matrix_for(n, x).partialPivLu().solve(VectorXd::Ones(n))); },
      size, seed);
  compare(
      "QR", close,
      [](int n, double x) { return summary(matrix_for(n, x).colPivHouseholderQr().solve(VectorXd::Ones(n))); }, size,
      seed);
  compare(
      "eigenvalues", close,
      [](int n, double x) { return summary(Eigen::SelfAdjointEigenSolver<MatrixXd>(matrix_for(n, x)).eigenvalues()); },
      size, seed);
  return library_test::status;
}
