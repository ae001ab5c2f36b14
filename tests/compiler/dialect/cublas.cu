// cuBLAS's calls on triangles, LU factors and complex numbers.
// RUN: weft++ -I%inputs --weft-targets=%one_cpu %s -lcublas -o %t && %t
#include "cuda_checks.h"

#include <cublas_v2.h>

#include <cmath>

using Floats = std::vector<float>;

cublasHandle_t handle;
const float one = 1, two = 2, half_of_one = 0.5F, none = 0;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;

bool are_near(const Floats& found, const Floats& expected) {
  for (std::size_t i = 0; i < expected.size(); ++i)
    if (!(std::abs(found[i] - expected[i]) < 1e-3F)) return false;
  return true;
}

void check_small_triangles() {
  const DeviceArray<float> a(Floats{1, 2, 9, 3}), x(Floats{1, 0, 10}), c(4);
  EXPECT(!cublasSsymv(handle, lower, 2, &one, a, 2, x, -2, &none, c, 1) && are_near(c.read(), {12, 23}));
  EXPECT(!cublasStrmv(handle, upper, CUBLAS_OP_T, CUBLAS_DIAG_UNIT, 2, a, 2, x, 2) && are_near(x.read(), {1, 0, 19}));
  EXPECT(!cublasStrsv(handle, lower, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, 2, a, 2, x, 2));
  EXPECT(are_near(x.read(), {1, 0, 17 / 3.F}));
  EXPECT(!cublasSsyrk(handle, upper, CUBLAS_OP_T, 2, 2, &one, a, 2, &two, c, 2) &&
         are_near(c.read(), {29, 23, 15, 90}));
  EXPECT(!cublasSsyr2(handle, lower, 2, &one, a, 1, a, 2, c, 2) && are_near(c.read(), {31, 34, 15, 126}));
  EXPECT(!cublasSsymm(handle, CUBLAS_SIDE_RIGHT, upper, 1, 2, &one, a, 2, a, 1, &none, c, 2));
  EXPECT(are_near(c.read(), {19, 34, 15, 126}));
  int position = 0;
  EXPECT(!cublasSswap(handle, 2, c, 1, c + 2, 1) && !cublasIsamin(handle, 4, c, 1, &position) && position == 1);
}

/// A solve undoes a product, in every variant, with more rows than one step takes.
void check_solves() {
  constexpr int m = 70, n = 37, leading = 72;
  Floats values(leading * m);
  for (int i = 0; i < leading * m; ++i) values[i] = i % (leading + 1) == 0 ? 2 : (i * i % 17 - 8) / 100.F;
  const DeviceArray<float> a(values), b(values);
  for (int variant = 0; variant < 16; ++variant) {
    const auto side = static_cast<cublasSideMode_t>(variant % 2);
    const auto part = static_cast<cublasFillMode_t>(variant / 2 % 2);
    const auto op = static_cast<cublasOperation_t>(variant / 4 % 2);
    const auto diagonal = static_cast<cublasDiagType_t>(variant / 8);
    EXPECT(!cublasStrmm(handle, side, part, op, diagonal, m, n, &two, a, leading, b, leading, b, leading));
    EXPECT(!cublasStrsm(handle, side, part, op, diagonal, m, n, &half_of_one, a, leading, b, leading));
    EXPECT(are_near(b.read(), values));
  }
}

void check_factors() {
  const DeviceArray<float> a(Floats{0, 1, 2, 1, 0, 2, 2, 3, 0, 1, 2, 4, 2, 4, 8, 0, 0, 1}), b(Floats{8, 6, 11}),
      inverse(9);
  const DeviceArray<float*> arrays(std::vector<float*>{a, a + 9, b, inverse});
  const DeviceArray<int> pivots(6), zeros(2);
  EXPECT(!cublasSgetrfBatched(handle, 3, arrays, 3, pivots, zeros, 2) && zeros.read() == std::vector<int>{0, 2});
  int wrong = 1;
  EXPECT(!cublasSgetrsBatched(handle, CUBLAS_OP_T, 3, 1, arrays, 3, pivots, arrays + 2, 3, &wrong, 1) && wrong == 0);
  EXPECT(are_near(b.read(), {1, 3, 2.5F}));
  EXPECT(!cublasSgetriBatched(handle, 3, arrays, 3, pivots, arrays + 3, 3, zeros, 1));
  EXPECT(are_near(inverse.read(), {-0.6F, 0.6F, 0.2F, 0.4F, -0.4F, 0.2F, 0.3F, 0.2F, -0.1F}));
}

void check_complex() {
  const DeviceArray<cuComplex> a(std::vector<cuComplex>{{1, 2}, {3, -1}, {0, 1}, {2, 0}}), c(2);
  const cuComplex i{0, 1}, zero{0, 0};
  EXPECT(!cublasCgemm(handle, CUBLAS_OP_C, CUBLAS_OP_N, 2, 1, 2, &i, a, 2, a, 2, &zero, c, 2));
  EXPECT(c.read()[0].y == 15 && c.read()[1].x == 3 && c.read()[1].y == 8);
  EXPECT(!cublasCgemv(handle, CUBLAS_OP_N, 2, 2, &i, a, 2, a, 2, &i, c, -1));
  EXPECT(c.read()[1].x == -12 && c.read()[1].y == -1);
}

int main() {
  EXPECT(!cublasCreate(&handle));
  check_small_triangles();
  check_solves();
  check_factors();
  check_complex();
}
