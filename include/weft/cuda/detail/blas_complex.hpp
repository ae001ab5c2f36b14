// cuBLAS's operations on complex numbers.
#pragma once
#pragma GCC system_header

#include "../cuComplex.h"
#include "blas_triangles.hpp"

namespace weft::detail::cuda {

/// `C` is `cuComplex` or `cuDoubleComplex`.
template <class C> class blas_complex : blas<decltype(C::x)> {
  using real = decltype(C::x);
  using base = blas<real>;
  using base::fold, base::run, base::scalar;

 public:
  struct operand {
    C operator()(std::size_t batch, std::size_t row, std::size_t column) const {
      const C* const own = first + batch * step;
      const C x = operation == CUBLAS_OP_N ? own[column * leading + row] : own[row * leading + column];
      return operation == CUBLAS_OP_C ? C{x.x, -x.y} : x;
    }
    bool holds(int rows, int columns) const {
      return typename base::operand{nullptr, operation, leading}.holds(rows, columns);
    }

    const C* first;
    cublasOperation_t operation;
    std::ptrdiff_t leading, step = 0;
  };

  template <class Scalar>
  static cublasStatus_t scal(cublasHandle_t handle, int n, const Scalar* alpha, C* x, int incx) {
    return run(handle, true, n > 0 && incx > 0, [&](const queue& q) {
      q.for_each(n, [a = scalar(handle, q, alpha), x = strided(x, n, incx)](std::size_t i) { x[i] = times(a, x[i]); });
    });
  }
  static cublasStatus_t axpy(cublasHandle_t handle, int n, const C* alpha, const C* x, int incx, C* y, int incy) {
    return run(handle, true, n > 0, [&](const queue& q) {
      q.for_each(n, [a = scalar(handle, q, alpha), x = strided(x, n, incx), y = strided(y, n, incy)](std::size_t i) {
        y[i] = plus(y[i], times(a, x[i]));
      });
    });
  }
  static cublasStatus_t dot(cublasHandle_t handle, int n, const C* x, int incx, const C* y, int incy, C* result,
                            bool conjugates) {
    return fold(
        handle, n, result, C{}, [](C a, C b) { return plus(a, b); },
        [conjugates, x = strided(x, n, incx), y = strided(y, n, incy)](std::size_t i) {
          return times(C{x[i].x, conjugates ? -x[i].y : x[i].y}, y[i]);
        },
        std::identity());
  }
  static cublasStatus_t nrm2(cublasHandle_t handle, int n, const C* x, int incx, real* result) {
    return fold(
        handle, incx > 0 ? n : 0, result, real{}, [](real a, real b) { return std::hypot(a, b); },
        [x = strided(x, n, incx)](std::size_t i) { return std::hypot(x[i].x, x[i].y); }, std::identity());
  }

  static cublasStatus_t gemv(cublasHandle_t handle, int m, int n, const C* alpha, operand a, const C* x, int incx,
                             const C* beta, C* y, int incy) {
    const int rows = a.operation == CUBLAS_OP_N ? m : n, depth = a.operation == CUBLAS_OP_N ? n : m;
    return run(handle, m >= 0 && n >= 0 && a.holds(rows, depth) && incx != 0 && incy != 0, m > 0 && n > 0,
               [&](const queue& q) {
                 multiply(q, 1, depth, scalar(handle, q, alpha), a, {strided(x, depth, incx).first, CUBLAS_OP_T, incx},
                          scalar(handle, q, beta), as_column(y, rows, incy), 0);
               });
  }
  static cublasStatus_t gemm(cublasHandle_t handle, int m, int n, int k, const C* alpha, operand a, operand b,
                             const C* beta, C* c, int ldc, std::ptrdiff_t c_step = 0, int count = 1) {
    return run(handle, (std::min)({m, n, k, count}) >= 0 && a.holds(m, k) && b.holds(k, n) && ldc >= m,
               m > 0 && n > 0 && count > 0, [&](const queue& q) {
                 multiply(q, count, k, scalar(handle, q, alpha), a, b, scalar(handle, q, beta),
                          by_columns(c, m, n, ldc), c_step);
               });
  }

 private:
  static C plus(C a, C b) { return {a.x + b.x, a.y + b.y}; }
  static C times(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
  static C times(real a, C b) { return {a * b.x, a * b.y}; }
  static bool is_zero(C a) { return a.x == 0 && a.y == 0; }

  /// One real product does it, if each element of `a` becomes a block of two by two, and each of `b` two rows.
  static void multiply(const queue& q, std::size_t count, std::size_t depth, C alpha, operand a, operand b, C beta,
                       matrix<C> c, std::ptrdiff_t c_step) {
    const std::size_t m = c.rows, n = c.columns, k = is_zero(alpha) ? 0 : depth;
    buffer<C> left(q, count * 2 * k * m), right(q, count * n * k), product(q, count * n * m);
    q.for_each({count, k, m}, [=, to = left.data()](std::size_t batch, std::size_t i, std::size_t row) {
      const C x = a(batch, row, i);
      to[(batch * k + i) * 2 * m + row] = x, to[((batch * k + i) * 2 + 1) * m + row] = {-x.y, x.x};
    });
    q.for_each({count, n, k}, [=, to = right.data()](std::size_t batch, std::size_t column, std::size_t i) {
      to[(batch * n + column) * k + i] = b(batch, i, column);
    });
    const auto reals = [count](buffer<C>& pairs, std::size_t lines, std::size_t length) {
      return strided_view<real, 3>(reinterpret_cast<real*>(pairs.data()), {count, lines, length},
                                   {std::ptrdiff_t(lines * length), std::ptrdiff_t(length), 1});
    };
    using input = strided_view<const real, 3>;
    weft::gemm(q, input(reals(right, n, 2 * k)), input(reals(left, 2 * k, 2 * m)), reals(product, n, 2 * m), 1, 0);
    q.for_each({count, n, m}, [=, from = product.data()](std::size_t batch, std::size_t column, std::size_t row) {
      C& result = (&c(row, column))[batch * c_step];
      result = plus(times(alpha, from[(batch * n + column) * m + row]), is_zero(beta) ? C{} : times(beta, result));
    });
  }
};

}  // namespace weft::detail::cuda
