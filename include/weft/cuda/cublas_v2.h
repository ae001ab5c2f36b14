// cuBLAS's common calls on real numbers, on Weft's standard kernels. Each is a template, so that a file compiles only
// the kernels of those that it calls.
#pragma once
#pragma GCC system_header

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_runtime.h"
#include "detail/blas.hpp"

#define CUBLAS_API_H_
#define CUBLAS_VERSION 130000

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return *handle = new cublasContext, CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasDestroy(cublasHandle_t handle) { return delete handle, CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return handle->stream = stream, CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return *stream = handle->stream, CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return handle->pointer_mode = mode, CUBLAS_STATUS_SUCCESS;
}
/// Every mode only allows less precision, and Weft keeps all of it.
inline cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t /*mode*/) {
  return CUBLAS_STATUS_SUCCESS;
}

inline const char* cublasGetStatusString(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "the operation completed successfully";
    case CUBLAS_STATUS_ALLOC_FAILED: return "out of memory";
    case CUBLAS_STATUS_INVALID_VALUE: return "invalid argument";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "not supported";
    default: return "the operation failed";
  }
}

inline cublasStatus_t cublasSetMatrix(int rows, int columns, int bytes, const void* from, int from_step, void* to,
                                      int to_step) {
  const size_t size = bytes;
  return cudaMemcpy2D(to, size * to_step, from, size * from_step, size * rows, columns, cudaMemcpyDefault) ==
                 cudaSuccess
             ? CUBLAS_STATUS_SUCCESS
             : CUBLAS_STATUS_MAPPING_ERROR;
}
inline cublasStatus_t cublasGetMatrix(int rows, int columns, int bytes, const void* from, int from_step, void* to,
                                      int to_step) {
  return cublasSetMatrix(rows, columns, bytes, from, from_step, to, to_step);
}
inline cublasStatus_t cublasSetVector(int count, int bytes, const void* from, int from_step, void* to, int to_step) {
  return from_step == 1 && to_step == 1 ? cublasSetMatrix(count, 1, bytes, from, count, to, count)
                                        : cublasSetMatrix(1, count, bytes, from, from_step, to, to_step);
}
inline cublasStatus_t cublasGetVector(int count, int bytes, const void* from, int from_step, void* to, int to_step) {
  return cublasSetVector(count, bytes, from, from_step, to, to_step);
}

#define WEFT_CUBLAS(name, function, Element, parameters, ...)          \
  template <class T = Element> cublasStatus_t name parameters {        \
    return weft::detail::cuda::blas<T>::function(handle, __VA_ARGS__); \
  }
#define WEFT_CUBLAS_SHAPE cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k
#define WEFT_CUBLAS_PRODUCTS(letter, E)                                                                               \
  WEFT_CUBLAS(                                                                                                        \
      cublas##letter##gemm, gemm, E,                                                                                  \
      (WEFT_CUBLAS_SHAPE, const E* alpha, const E* a, int lda, const E* b, int ldb, const E* beta, E* c, int ldc), m, \
      n, k, alpha, {a, a_op, lda}, {b, b_op, ldb}, beta, c, ldc)                                                      \
  WEFT_CUBLAS(cublas##letter##gemmStridedBatched, gemm, E,                                                            \
              (WEFT_CUBLAS_SHAPE, const E* alpha, const E* a, int lda, long long a_step, const E* b, int ldb,         \
               long long b_step, const E* beta, E* c, int ldc, long long c_step, int count),                          \
              m, n, k, alpha, {a, a_op, lda, a_step}, {b, b_op, ldb, b_step}, beta, c, ldc, c_step, count)            \
  WEFT_CUBLAS(cublas##letter##gemmBatched, gemm_batched, E,                                                           \
              (WEFT_CUBLAS_SHAPE, const E* alpha, const E* const* a, int lda, const E* const* b, int ldb,             \
               const E* beta, E* const* c, int ldc, int count),                                                       \
              a_op, b_op, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, count)
#define WEFT_CUBLAS_REAL(letter, small, E)                                                                             \
  WEFT_CUBLAS_PRODUCTS(letter, E)                                                                                      \
  WEFT_CUBLAS(cublas##letter##scal, scal, E, (cublasHandle_t handle, int n, const E* alpha, E* x, int incx), n, alpha, \
              x, incx)                                                                                                 \
  WEFT_CUBLAS(cublas##letter##axpy, axpy, E,                                                                           \
              (cublasHandle_t handle, int n, const E* alpha, const E* x, int incx, E* y, int incy), n, alpha, x, incx, \
              y, incy)                                                                                                 \
  WEFT_CUBLAS(cublas##letter##copy, copy, E, (cublasHandle_t handle, int n, const E* x, int incx, E* y, int incy), n,  \
              x, incx, y, incy)                                                                                        \
  WEFT_CUBLAS(cublas##letter##dot, dot, E,                                                                             \
              (cublasHandle_t handle, int n, const E* x, int incx, const E* y, int incy, E* result), n, x, incx, y,    \
              incy, result)                                                                                            \
  WEFT_CUBLAS(cublas##letter##nrm2, nrm2, E, (cublasHandle_t handle, int n, const E* x, int incx, E* result), n, x,    \
              incx, result)                                                                                            \
  WEFT_CUBLAS(cublas##letter##asum, asum, E, (cublasHandle_t handle, int n, const E* x, int incx, E* result), n, x,    \
              incx, result)                                                                                            \
  WEFT_CUBLAS(cublasI##small##amax, iamax, E, (cublasHandle_t handle, int n, const E* x, int incx, int* result), n, x, \
              incx, result)                                                                                            \
  WEFT_CUBLAS(cublas##letter##gemv, gemv, E,                                                                           \
              (cublasHandle_t handle, cublasOperation_t op, int m, int n, const E* alpha, const E* a, int lda,         \
               const E* x, int incx, const E* beta, E* y, int incy),                                                   \
              m, n, alpha, {a, op, lda}, x, incx, beta, y, incy)                                                       \
  WEFT_CUBLAS(cublas##letter##ger, ger, E,                                                                             \
              (cublasHandle_t handle, int m, int n, const E* alpha, const E* x, int incx, const E* y, int incy, E* a,  \
               int lda),                                                                                               \
              m, n, alpha, x, incx, y, incy, a, lda)                                                                   \
  WEFT_CUBLAS(cublas##letter##geam, geam, E,                                                                           \
              (cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, const E* alpha,    \
               const E* a, int lda, const E* beta, const E* b, int ldb, E* c, int ldc),                                \
              m, n, alpha, {a, a_op, lda}, beta, {b, b_op, ldb}, c, ldc)
WEFT_CUBLAS_REAL(S, s, float)
WEFT_CUBLAS_REAL(D, d, double)
WEFT_CUBLAS_PRODUCTS(H, __half)
#undef WEFT_CUBLAS_REAL
#undef WEFT_CUBLAS_PRODUCTS
#undef WEFT_CUBLAS

template <int Deferred = 0>
cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void* x, cudaDataType x_type, int incx, const void* y,
                           cudaDataType y_type, int incy, void* result, cudaDataType result_type,
                           cudaDataType /*sum_type*/) {
  if (y_type != x_type || result_type != x_type) return CUBLAS_STATUS_NOT_SUPPORTED;
  return weft::detail::cuda::with_real_type(x_type, [&]<class T>() {
    return weft::detail::cuda::blas<T>::dot(handle, n, (const T*)x, incx, (const T*)y, incy, (T*)result);
  });
}

/// `Compute` is a `cublasComputeType_t`, or the `cudaDataType` of older programs.
template <class Compute>
cublasStatus_t cublasGemmStridedBatchedEx(WEFT_CUBLAS_SHAPE, const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, long long a_step, const void* b, cudaDataType b_type, int ldb,
                                          long long b_step, const void* beta, void* c, cudaDataType c_type, int ldc,
                                          long long c_step, int count, Compute compute,
                                          cublasGemmAlgo_t /*algorithm*/) {
  if (b_type != a_type) return CUBLAS_STATUS_NOT_SUPPORTED;
  return weft::detail::cuda::with_real_type(a_type, [&]<class T>() {
    using blas = weft::detail::cuda::blas<T>;
    const auto multiply = [&]<class Scalar, class Out>() {
      return blas::gemm(handle, m, n, k, (const Scalar*)alpha, {(const T*)a, a_op, lda, a_step},
                        {(const T*)b, b_op, ldb, b_step}, (const Scalar*)beta, (Out*)c, ldc, c_step, count);
    };
    const int kind = compute;
    if constexpr (std::is_same_v<T, __half>)
      if (kind == CUBLAS_COMPUTE_16F || kind == CUBLAS_COMPUTE_16F_PEDANTIC || kind == CUDA_R_16F)
        return c_type == a_type ? multiply.template operator()<T, T>() : CUBLAS_STATUS_NOT_SUPPORTED;
    if constexpr (sizeof(T) == 2)
      if (c_type == CUDA_R_32F) return multiply.template operator()<float, float>();
    return c_type == a_type ? multiply.template operator()<typename blas::sum, T>() : CUBLAS_STATUS_NOT_SUPPORTED;
  });
}

template <class Compute>
cublasStatus_t cublasGemmEx(WEFT_CUBLAS_SHAPE, const void* alpha, const void* a, cudaDataType a_type, int lda,
                            const void* b, cudaDataType b_type, int ldb, const void* beta, void* c, cudaDataType c_type,
                            int ldc, Compute compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c,
                                    c_type, ldc, 0, 1, compute, algorithm);
}
#undef WEFT_CUBLAS_SHAPE
