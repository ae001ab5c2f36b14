// cuBLAS's operations on symmetric and triangular matrices, and on LU factors. Most of their work is a general product.
#pragma once
#pragma GCC system_header

#include "blas.hpp"

namespace weft::detail::cuda {

template <class T> struct matrix {
  T& operator()(std::ptrdiff_t row, std::ptrdiff_t column) const {
    return first[row * row_step + column * column_step];
  }
  matrix transposed(bool does = true) const {
    return does ? matrix{first, columns, rows, column_step, row_step} : *this;
  }
  matrix block(int row, int column, int height, int width) const {
    return {&(*this)(row, column), height, width, row_step, column_step};
  }
  /// Views the transpose by rows, as the general product does, so that both have the same kernels.
  template <class Element> strided_view<Element, 3> view() const {
    return {first, {1, std::size_t(columns), std::size_t(rows)}, {0, column_step, row_step}};
  }

  T* first;
  int rows, columns;
  std::ptrdiff_t row_step, column_step;
};

template <class T> matrix<T> by_columns(T* first, int rows, int columns, std::ptrdiff_t leading) {
  return {first, rows, columns, 1, leading};
}
/// Returns what an operation makes of a stored matrix. The sizes are those of the result.
template <class T> matrix<T> after(cublasOperation_t op, T* first, int rows, int columns, std::ptrdiff_t leading) {
  return op == CUBLAS_OP_N ? by_columns(first, rows, columns, leading)
                           : by_columns(first, columns, rows, leading).transposed();
}
template <class T> matrix<T> as_column(T* start, int count, int increment) {
  return {strided(start, count, increment).first, count, 1, increment, 0};
}

/// A square matrix of which one half is stored.
template <class T> struct triangle {
  triangle(const T* first, int size, int leading, cublasFillMode_t half,
           cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT)
      : all(by_columns(first, size, size, leading)),
        is_lower(half == CUBLAS_FILL_MODE_LOWER),
        is_unit(diagonal == CUBLAS_DIAG_UNIT) {}

  bool is_valid() const { return all.rows >= 0 && all.column_step >= (std::max)(1, all.rows); }
  bool holds(int row, int column) const { return is_lower ? row >= column : row <= column; }
  triangle transposed(bool does) const {
    triangle other = *this;
    return other.all = all.transposed(does), other.is_lower ^= does, other;
  }
  triangle corner(int start, int size) const {
    triangle part = *this;
    return part.all = all.block(start, start, size, size), part;
  }

  /// Replaces one column of `b` with the solution of which it is the right side.
  void substitute(const matrix<T>& b, int column) const {
    for (int step = 0; step < all.rows; ++step) {
      const int row = is_lower ? step : all.rows - 1 - step, first = is_lower ? 0 : row + 1;
      T rest = b(row, column);
      for (int i = first; i < first + step; ++i) rest -= all(row, i) * b(i, column);
      b(row, column) = is_unit ? rest : rest / all(row, row);
    }
  }

  matrix<const T> all;
  bool is_lower, is_unit;
};

/// An operation from the right is that from the left on the transposes. A vector is a matrix of one column.
template <class T> class blas_triangles : blas<T> {
  using blas<T>::run, blas<T>::scalar;

 public:
  static cublasStatus_t symm(cublasHandle_t handle, bool from_right, const T* alpha, triangle<T> a, matrix<const T> b,
                             const T* beta, matrix<T> c) {
    return run(handle, a.is_valid() && is_valid(b) && is_valid(c), has_items(c), [&](const queue& q) {
      const buffer<T> whole = filled(q, a, true);
      multiply(q, by_columns(whole.data(), a.all.rows, a.all.rows, a.all.rows), b.transposed(from_right),
               c.transposed(from_right), scalar(handle, q, alpha), scalar(handle, q, beta));
    });
  }

  /// A null `alpha` stands for 1. `c` may be `b`.
  static cublasStatus_t trmm(cublasHandle_t handle, bool from_right, cublasOperation_t op, const T* alpha,
                             triangle<T> a, matrix<const T> b, matrix<T> c) {
    return run(handle, a.is_valid() && is_valid(b) && is_valid(c), has_items(c), [&](const queue& q) {
      const buffer<T> whole = filled(q, a.transposed(from_right != (op != CUBLAS_OP_N)), false);
      multiply(q, by_columns(whole.data(), a.all.rows, a.all.rows, a.all.rows), b.transposed(from_right),
               c.transposed(from_right), alpha != nullptr ? scalar(handle, q, alpha) : 1, 0);
    });
  }

  /// A null `alpha` stands for 1.
  static cublasStatus_t trsm(cublasHandle_t handle, bool from_right, cublasOperation_t op, const T* alpha,
                             triangle<T> a, matrix<T> b) {
    return run(handle, a.is_valid() && is_valid(b), has_items(b), [&](const queue& q) {
      const T factor = alpha != nullptr ? scalar(handle, q, alpha) : 1;
      if (factor != 1)
        q.for_each({b.columns, b.rows}, [=](std::size_t column, std::size_t row) {
          b(row, column) = factor == 0 ? 0 : factor * b(row, column);
        });
      if (factor != 0) solve(q, a.transposed(from_right != (op != CUBLAS_OP_N)), b.transposed(from_right));
    });
  }

  /// Adds the product of `a` and the transpose of `b` to one half of `c`, and its transpose too if `twice`. A null
  /// `beta` stands for 1.
  static cublasStatus_t syrk(cublasHandle_t handle, bool twice, const T* alpha, matrix<const T> a, matrix<const T> b,
                             const T* beta, triangle<T> c) {
    const int n = c.all.rows;
    return run(handle, c.is_valid() && is_valid(a) && is_valid(b), n > 0, [&](const queue& q) {
      buffer<T> room(q, std::size_t(n) * n);
      const matrix<T> product = by_columns(room.data(), n, n, n);
      multiply(q, a, b.transposed(), product, scalar(handle, q, alpha), 0);
      q.for_each({n, n}, [=, r = beta != nullptr ? scalar(handle, q, beta) : 1](std::size_t column, std::size_t row) {
        if (!c.holds(row, column)) return;
        T& sum = const_cast<T&>(c.all(row, column));
        sum = product(row, column) + (twice ? product(column, row) : 0) + (r != 0 ? r * sum : 0);
      });
    });
  }

  /// Factors each matrix in place, one column at a time. With no array of pivots, it exchanges no rows.
  static cublasStatus_t getrf(cublasHandle_t handle, int n, T* const* all, int lda, int* pivots, int* zeros,
                              int count) {
    return run(handle, n >= 0 && count >= 0 && lda >= n, count > 0, [&](const queue& q) {
      if (zeros != nullptr) q.fill(std::span(zeros, count), 0);
      for (int k = 0; k < n; ++k) {
        q.for_each(count, [=](std::size_t batch) {
          const matrix<T> a = by_columns(all[batch], n, n, lda);
          if (pivots != nullptr) {
            int best = k;
            for (int row = k + 1; row < n; ++row)
              if (std::fabs(a(row, k)) > std::fabs(a(best, k))) best = row;
            pivots[batch * n + k] = best + 1;
            for (int column = 0; column < n; ++column) std::swap(a(k, column), a(best, column));
          }
          const T pivot = a(k, k);
          if (pivot == 0 && zeros != nullptr && zeros[batch] == 0) zeros[batch] = k + 1;
          for (int row = k + 1; row < n && pivot != 0; ++row) a(row, k) /= pivot;
        });
        q.for_each({count, n - k - 1, n - k - 1}, [=](std::size_t batch, std::size_t right, std::size_t down) {
          const matrix<T> a = by_columns(all[batch], n, n, lda).block(k, k, n - k, n - k);
          a(down + 1, right + 1) -= a(down + 1, 0) * a(0, right + 1);
        });
      }
    });
  }

  /// `wrong_argument` is on the host.
  static cublasStatus_t getrs(cublasHandle_t handle, cublasOperation_t op, int n, int sides, const T* const* factors,
                              int lda, const int* pivots, T* const* all, int ldb, int* wrong_argument, int count) {
    const int least = (std::max)(1, n);
    *wrong_argument = n < 0 ? -2 : sides < 0 ? -3 : lda < least ? -5 : ldb < least ? -8 : 0;
    return run(handle, *wrong_argument == 0 && count >= 0, true, [&](const queue& q) {
      q.for_each({count, sides}, [=](std::size_t batch, std::size_t column) {
        solve_factored(op != CUBLAS_OP_N, factors[batch], lda, pivots, batch, by_columns(all[batch], n, sides, ldb),
                       column);
      });
    });
  }

  static cublasStatus_t getri(cublasHandle_t handle, int n, const T* const* factors, int lda, const int* pivots,
                              T* const* all, int ldc, int* zeros, int count) {
    return run(handle, n >= 0 && count >= 0 && lda >= n && ldc >= n, true, [&](const queue& q) {
      q.for_each({count, n}, [=](std::size_t batch, std::size_t column) {
        const matrix<T> inverse = by_columns(all[batch], n, n, ldc);
        int first_zero = 0;
        for (int row = n - 1; row >= 0; --row) {
          inverse(row, column) = row == column;
          if (factors[batch][row * (lda + std::size_t{1})] == 0) first_zero = row + 1;
        }
        if (column == 0) zeros[batch] = first_zero;
        solve_factored(false, factors[batch], lda, pivots, batch, inverse, column);
      });
    });
  }

 private:
  template <class U> static bool is_valid(const matrix<U>& m) {
    const bool is_vector = m.column_step == 0 && m.columns == 1;
    return m.rows >= 0 && m.columns >= 0 &&
           (is_vector
                ? m.row_step != 0
                : (m.row_step == 1 && m.column_step >= m.rows) || (m.column_step == 1 && m.row_step >= m.columns));
  }
  static bool has_items(const matrix<T>& m) { return m.rows > 0 && m.columns > 0; }

  static void multiply(const queue& q, auto a, auto b, matrix<T> c, T alpha, T beta) {
    weft::gemm(q, b.template view<const T>(), a.template view<const T>(), c.template view<T>(), alpha, beta);
  }

  /// Returns the whole matrix by columns, with its other half a mirror image or zeros.
  static buffer<T> filled(const queue& q, triangle<T> a, bool mirrors) {
    const std::size_t n = a.all.rows;
    buffer<T> whole(q, n * n);
    q.for_each({n, n}, [=, to = whole.data()](std::size_t column, std::size_t row) {
      to[column * n + row] = row == column && a.is_unit ? 1
                             : a.holds(row, column)     ? a.all(row, column)
                             : mirrors                  ? a.all(column, row)
                                                        : 0;
    });
    return whole;
  }

  /// Solves for one half of the rows, takes that from the other half, and solves for the other.
  static void solve(const queue& q, triangle<T> a, matrix<T> b) {
    if (b.rows <= 32) return q.for_each(b.columns, [=](std::size_t column) { a.substitute(b, column); });
    const int early = (b.rows + 63) / 64 * 32, late = b.rows - early;
    const int early_start = a.is_lower ? 0 : late, late_start = a.is_lower ? early : 0;
    const matrix<T> known = b.block(early_start, 0, early, b.columns), rest = b.block(late_start, 0, late, b.columns);
    solve(q, a.corner(early_start, early), known);
    multiply(q, a.all.block(late_start, early_start, late, early), known, rest, -1, 1);
    solve(q, a.corner(late_start, late), rest);
  }

  static void solve_factored(bool is_transposed, const T* factors, int lda, const int* pivots, std::size_t batch,
                             matrix<T> b, int column) {
    const int n = b.rows;
    const triangle<T> lower(factors, n, lda, CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_UNIT),
        upper(factors, n, lda, CUBLAS_FILL_MODE_UPPER);
    const auto exchange = [&](int row) {
      if (pivots != nullptr) std::swap(b(row, column), b(pivots[batch * n + row] - 1, column));
    };
    for (int row = 0; row < n && !is_transposed; ++row) exchange(row);
    (is_transposed ? upper : lower).transposed(is_transposed).substitute(b, column);
    (is_transposed ? lower : upper).transposed(is_transposed).substitute(b, column);
    for (int row = n - 1; row >= 0 && is_transposed; --row) exchange(row);
  }
};

}  // namespace weft::detail::cuda
