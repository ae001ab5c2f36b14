// cuBLAS's calls for one type of element. Its header includes this with these macros:
//
//   WEFT_E, WEFT_LETTER          the type, and its letter in the names of calls
//   WEFT_BLAS                    the class with its operations
//   WEFT_REAL                    for `float` and `double`, the letters of the calls that find an index
//   WEFT_COMPLEX, WEFT_BY_REAL   for a complex type, the letters of the calls with a real result or a real factor

#define WEFT_CUBLAS(letters, name, parameters, ...)                                                   \
  template <class T = WEFT_E> cublasStatus_t WEFT_JOIN(WEFT_JOIN(cublas, letters), name) parameters { \
    using namespace weft::detail::cuda;                                                               \
    return __VA_ARGS__;                                                                               \
  }

WEFT_CUBLAS(WEFT_LETTER, gemm,
            (WEFT_CUBLAS_SHAPE, const WEFT_E* alpha, const WEFT_E* a, int lda, const WEFT_E* b, int ldb,
             const WEFT_E* beta, WEFT_E* c, int ldc),
            WEFT_BLAS<T>::gemm(handle, m, n, k, alpha, {a, a_op, lda}, {b, b_op, ldb}, beta, c, ldc))
WEFT_CUBLAS(WEFT_LETTER, gemmStridedBatched,
            (WEFT_CUBLAS_SHAPE, const WEFT_E* alpha, const WEFT_E* a, int lda, long long a_step, const WEFT_E* b,
             int ldb, long long b_step, const WEFT_E* beta, WEFT_E* c, int ldc, long long c_step, int count),
            WEFT_BLAS<T>::gemm(handle, m, n, k, alpha, {a, a_op, lda, a_step}, {b, b_op, ldb, b_step}, beta, c, ldc,
                               c_step, count))
WEFT_CUBLAS(WEFT_LETTER, gemmBatched,
            (WEFT_CUBLAS_SHAPE, const WEFT_E* alpha, const WEFT_E* const* a, int lda, const WEFT_E* const* b, int ldb,
             const WEFT_E* beta, WEFT_E* const* c, int ldc, int count),
            blas<T>::each_in_batch(
                handle, count,
                [&](const T* x, const T* y, T* z) {
                  return WEFT_BLAS<T>::gemm(handle, m, n, k, alpha, {x, a_op, lda}, {y, b_op, ldb}, beta, z, ldc);
                },
                a, b, c))

#if defined(WEFT_REAL) || defined(WEFT_COMPLEX)
WEFT_CUBLAS(WEFT_LETTER, scal, (cublasHandle_t handle, int n, const WEFT_E* alpha, WEFT_E* x, int incx),
            WEFT_BLAS<T>::scal(handle, n, alpha, x, incx))
WEFT_CUBLAS(WEFT_LETTER, axpy,
            (cublasHandle_t handle, int n, const WEFT_E* alpha, const WEFT_E* x, int incx, WEFT_E* y, int incy),
            WEFT_BLAS<T>::axpy(handle, n, alpha, x, incx, y, incy))
WEFT_CUBLAS(WEFT_LETTER, copy, (cublasHandle_t handle, int n, const WEFT_E* x, int incx, WEFT_E* y, int incy),
            blas<T>::copy(handle, n, x, incx, y, incy))
WEFT_CUBLAS(WEFT_LETTER, swap, (cublasHandle_t handle, int n, WEFT_E* x, int incx, WEFT_E* y, int incy),
            blas<T>::swap(handle, n, x, incx, y, incy))
WEFT_CUBLAS(WEFT_LETTER, gemv,
            (cublasHandle_t handle, cublasOperation_t op, int m, int n, const WEFT_E* alpha, const WEFT_E* a, int lda,
             const WEFT_E* x, int incx, const WEFT_E* beta, WEFT_E* y, int incy),
            WEFT_BLAS<T>::gemv(handle, m, n, alpha, {a, op, lda}, x, incx, beta, y, incy))
#endif

#ifdef WEFT_COMPLEX
WEFT_CUBLAS(WEFT_LETTER, dotu,
            (cublasHandle_t handle, int n, const WEFT_E* x, int incx, const WEFT_E* y, int incy, WEFT_E* result),
            blas_complex<T>::dot(handle, n, x, incx, y, incy, result, false))
WEFT_CUBLAS(WEFT_LETTER, dotc,
            (cublasHandle_t handle, int n, const WEFT_E* x, int incx, const WEFT_E* y, int incy, WEFT_E* result),
            blas_complex<T>::dot(handle, n, x, incx, y, incy, result, true))
WEFT_CUBLAS(WEFT_COMPLEX, nrm2, (cublasHandle_t handle, int n, const WEFT_E* x, int incx, decltype(WEFT_E::x)* result),
            blas_complex<T>::nrm2(handle, n, x, incx, result))
WEFT_CUBLAS(WEFT_BY_REAL, scal, (cublasHandle_t handle, int n, const decltype(WEFT_E::x)* alpha, WEFT_E* x, int incx),
            blas_complex<T>::scal(handle, n, alpha, x, incx))
#endif

#ifdef WEFT_REAL
WEFT_CUBLAS(WEFT_LETTER, dot,
            (cublasHandle_t handle, int n, const WEFT_E* x, int incx, const WEFT_E* y, int incy, WEFT_E* result),
            blas<T>::dot(handle, n, x, incx, y, incy, result))
WEFT_CUBLAS(WEFT_LETTER, nrm2, (cublasHandle_t handle, int n, const WEFT_E* x, int incx, WEFT_E* result),
            blas<T>::nrm2(handle, n, x, incx, result))
WEFT_CUBLAS(WEFT_LETTER, asum, (cublasHandle_t handle, int n, const WEFT_E* x, int incx, WEFT_E* result),
            blas<T>::asum(handle, n, x, incx, result))
WEFT_CUBLAS(WEFT_REAL, amax, (cublasHandle_t handle, int n, const WEFT_E* x, int incx, int* result),
            blas<T>::iamax(handle, n, x, incx, result, 1))
WEFT_CUBLAS(WEFT_REAL, amin, (cublasHandle_t handle, int n, const WEFT_E* x, int incx, int* result),
            blas<T>::iamax(handle, n, x, incx, result, -1))
WEFT_CUBLAS(WEFT_LETTER, rot,
            (cublasHandle_t handle, int n, WEFT_E* x, int incx, WEFT_E* y, int incy, const WEFT_E* cosine,
             const WEFT_E* sine),
            blas<T>::rot(handle, n, x, incx, y, incy, cosine, sine))
WEFT_CUBLAS(WEFT_LETTER, ger,
            (cublasHandle_t handle, int m, int n, const WEFT_E* alpha, const WEFT_E* x, int incx, const WEFT_E* y,
             int incy, WEFT_E* a, int lda),
            blas<T>::ger(handle, m, n, alpha, x, incx, y, incy, a, lda))
WEFT_CUBLAS(WEFT_LETTER, geam,
            (cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, const WEFT_E* alpha,
             const WEFT_E* a, int lda, const WEFT_E* beta, const WEFT_E* b, int ldb, WEFT_E* c, int ldc),
            blas<T>::geam(handle, m, n, alpha, {a, a_op, lda}, beta, {b, b_op, ldb}, c, ldc))
WEFT_CUBLAS(WEFT_LETTER, dgmm,
            (cublasHandle_t handle, cublasSideMode_t side, int m, int n, const WEFT_E* a, int lda, const WEFT_E* x,
             int incx, WEFT_E* c, int ldc),
            blas<T>::dgmm(handle, side, m, n, a, lda, x, incx, c, ldc))

WEFT_CUBLAS(WEFT_LETTER, symv,
            (cublasHandle_t handle, cublasFillMode_t half, int n, const WEFT_E* alpha, const WEFT_E* a, int lda,
             const WEFT_E* x, int incx, const WEFT_E* beta, WEFT_E* y, int incy),
            blas_triangles<T>::symm(handle, false, alpha, {a, n, lda, half}, as_column(x, n, incx), beta,
                                    as_column(y, n, incy)))
WEFT_CUBLAS(WEFT_LETTER, symm,
            (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, int m, int n, const WEFT_E* alpha,
             const WEFT_E* a, int lda, const WEFT_E* b, int ldb, const WEFT_E* beta, WEFT_E* c, int ldc),
            blas_triangles<T>::symm(handle, side == CUBLAS_SIDE_RIGHT, alpha,
                                    {a, side == CUBLAS_SIDE_RIGHT ? n : m, lda, half}, by_columns(b, m, n, ldb), beta,
                                    by_columns(c, m, n, ldc)))
WEFT_CUBLAS(WEFT_LETTER, syr,
            (cublasHandle_t handle, cublasFillMode_t half, int n, const WEFT_E* alpha, const WEFT_E* x, int incx,
             WEFT_E* a, int lda),
            blas_triangles<T>::syrk(handle, false, alpha, as_column(x, n, incx), as_column(x, n, incx), nullptr,
                                    {a, n, lda, half}))
WEFT_CUBLAS(WEFT_LETTER, syr2,
            (cublasHandle_t handle, cublasFillMode_t half, int n, const WEFT_E* alpha, const WEFT_E* x, int incx,
             const WEFT_E* y, int incy, WEFT_E* a, int lda),
            blas_triangles<T>::syrk(handle, true, alpha, as_column(x, n, incx), as_column(y, n, incy), nullptr,
                                    {a, n, lda, half}))
WEFT_CUBLAS(WEFT_LETTER, syrk,
            (cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t op, int n, int k, const WEFT_E* alpha,
             const WEFT_E* a, int lda, const WEFT_E* beta, WEFT_E* c, int ldc),
            blas_triangles<T>::syrk(handle, false, alpha, after(op, a, n, k, lda), after(op, a, n, k, lda), beta,
                                    {c, n, ldc, half}))
WEFT_CUBLAS(WEFT_LETTER, syr2k,
            (cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t op, int n, int k, const WEFT_E* alpha,
             const WEFT_E* a, int lda, const WEFT_E* b, int ldb, const WEFT_E* beta, WEFT_E* c, int ldc),
            blas_triangles<T>::syrk(handle, true, alpha, after(op, a, n, k, lda), after(op, b, n, k, ldb), beta,
                                    {c, n, ldc, half}))
WEFT_CUBLAS(WEFT_LETTER, trmv,
            (cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t op, cublasDiagType_t diagonal, int n,
             const WEFT_E* a, int lda, WEFT_E* x, int incx),
            blas_triangles<T>::trmm(handle, false, op, nullptr, {a, n, lda, half, diagonal},
                                    as_column<const T>(x, n, incx), as_column(x, n, incx)))
WEFT_CUBLAS(WEFT_LETTER, trsv,
            (cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t op, cublasDiagType_t diagonal, int n,
             const WEFT_E* a, int lda, WEFT_E* x, int incx),
            blas_triangles<T>::trsm(handle, false, op, nullptr, {a, n, lda, half, diagonal}, as_column(x, n, incx)))
WEFT_CUBLAS(WEFT_LETTER, trmm,
            (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
             cublasDiagType_t diagonal, int m, int n, const WEFT_E* alpha, const WEFT_E* a, int lda, const WEFT_E* b,
             int ldb, WEFT_E* c, int ldc),
            blas_triangles<T>::trmm(handle, side == CUBLAS_SIDE_RIGHT, op, alpha,
                                    {a, side == CUBLAS_SIDE_RIGHT ? n : m, lda, half, diagonal},
                                    by_columns(b, m, n, ldb), by_columns(c, m, n, ldc)))
WEFT_CUBLAS(WEFT_LETTER, trsm,
            (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
             cublasDiagType_t diagonal, int m, int n, const WEFT_E* alpha, const WEFT_E* a, int lda, WEFT_E* b,
             int ldb),
            blas_triangles<T>::trsm(handle, side == CUBLAS_SIDE_RIGHT, op, alpha,
                                    {a, side == CUBLAS_SIDE_RIGHT ? n : m, lda, half, diagonal},
                                    by_columns(b, m, n, ldb)))
WEFT_CUBLAS(WEFT_LETTER, trsmBatched,
            (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op,
             cublasDiagType_t diagonal, int m, int n, const WEFT_E* alpha, const WEFT_E* const* a, int lda,
             WEFT_E* const* b, int ldb, int count),
            blas<T>::each_in_batch(
                handle, count,
                [&](const T* x, T* y) {
                  return WEFT_JOIN(WEFT_JOIN(cublas, WEFT_LETTER), trsm)<T>(handle, side, half, op, diagonal, m, n,
                                                                            alpha, x, lda, y, ldb);
                },
                a, b))

WEFT_CUBLAS(WEFT_LETTER, getrfBatched,
            (cublasHandle_t handle, int n, WEFT_E* const* a, int lda, int* pivots, int* zeros, int count),
            blas_triangles<T>::getrf(handle, n, a, lda, pivots, zeros, count))
WEFT_CUBLAS(WEFT_LETTER, getrsBatched,
            (cublasHandle_t handle, cublasOperation_t op, int n, int sides, const WEFT_E* const* a, int lda,
             const int* pivots, WEFT_E* const* b, int ldb, int* wrong_argument, int count),
            blas_triangles<T>::getrs(handle, op, n, sides, a, lda, pivots, b, ldb, wrong_argument, count))
WEFT_CUBLAS(WEFT_LETTER, getriBatched,
            (cublasHandle_t handle, int n, const WEFT_E* const* a, int lda, const int* pivots, WEFT_E* const* c,
             int ldc, int* zeros, int count),
            blas_triangles<T>::getri(handle, n, a, lda, pivots, c, ldc, zeros, count))
#endif

#undef WEFT_CUBLAS
#undef WEFT_BY_REAL
#undef WEFT_COMPLEX
#undef WEFT_REAL
#undef WEFT_BLAS
#undef WEFT_LETTER
#undef WEFT_E
