// cuBLAS's common calls, on Weft's standard kernels. Each is a template, so that a file compiles only
// the kernels of those that it calls.
#pragma once
#pragma GCC system_header

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_runtime.h"
#include "detail/blas_complex.hpp"
#include "library_types.h"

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
inline cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return *mode = handle->pointer_mode, CUBLAS_STATUS_SUCCESS;
}
/// Every mode only allows less precision, and Weft keeps all of it.
inline cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return handle->math_mode = mode, CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return *mode = handle->math_mode, CUBLAS_STATUS_SUCCESS;
}
// These two offer what Weft's kernels have no use for.
inline cublasStatus_t cublasSetAtomicsMode(cublasHandle_t /*handle*/, cublasAtomicsMode_t /*mode*/) {
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasSetWorkspace(cublasHandle_t /*handle*/, void* /*room*/, size_t /*bytes*/) {
  return CUBLAS_STATUS_SUCCESS;
}
inline cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  return *version = CUBLAS_VERSION, CUBLAS_STATUS_SUCCESS;
}

inline const char* cublasGetStatusName(cublasStatus_t status) {
  switch (status) {
#define WEFT_CUBLAS_NAME(name) \
  case CUBLAS_STATUS_##name: return "CUBLAS_STATUS_" #name;
    WEFT_CUBLAS_NAME(SUCCESS)
    WEFT_CUBLAS_NAME(NOT_INITIALIZED)
    WEFT_CUBLAS_NAME(ALLOC_FAILED)
    WEFT_CUBLAS_NAME(INVALID_VALUE)
    WEFT_CUBLAS_NAME(ARCH_MISMATCH)
    WEFT_CUBLAS_NAME(MAPPING_ERROR)
    WEFT_CUBLAS_NAME(EXECUTION_FAILED)
    WEFT_CUBLAS_NAME(INTERNAL_ERROR)
    WEFT_CUBLAS_NAME(NOT_SUPPORTED)
    WEFT_CUBLAS_NAME(LICENSE_ERROR)
#undef WEFT_CUBLAS_NAME
  }
  return "an unknown status";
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

inline cublasStatus_t cublasSetMatrixAsync(int rows, int columns, int bytes, const void* from, int from_step, void* to,
                                           int to_step, cudaStream_t stream) {
  const size_t size = bytes;
  const cudaError_t status =
      cudaMemcpy2DAsync(to, size * to_step, from, size * from_step, size * rows, columns, cudaMemcpyDefault, stream);
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}
inline cublasStatus_t cublasSetVectorAsync(int count, int bytes, const void* from, int from_step, void* to, int to_step,
                                           cudaStream_t stream) {
  return from_step == 1 && to_step == 1 ? cublasSetMatrixAsync(count, 1, bytes, from, count, to, count, stream)
                                        : cublasSetMatrixAsync(1, count, bytes, from, from_step, to, to_step, stream);
}
inline constexpr auto& cublasGetMatrixAsync = cublasSetMatrixAsync;
inline constexpr auto& cublasGetVectorAsync = cublasSetVectorAsync;

#define WEFT_CUBLAS_SHAPE cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op, int m, int n, int k

#define WEFT_LETTER S
#define WEFT_REAL Is
#define WEFT_E float
#define WEFT_BLAS blas
#include "detail/blas_calls.inc"

#define WEFT_LETTER D
#define WEFT_REAL Id
#define WEFT_E double
#define WEFT_BLAS blas
#include "detail/blas_calls.inc"

#define WEFT_LETTER H
#define WEFT_E __half
#define WEFT_BLAS blas
#include "detail/blas_calls.inc"

#define WEFT_LETTER C
#define WEFT_E cuComplex
#define WEFT_BLAS blas_complex
#define WEFT_COMPLEX Sc
#define WEFT_BY_REAL Cs
#include "detail/blas_calls.inc"

#define WEFT_LETTER Z
#define WEFT_E cuDoubleComplex
#define WEFT_BLAS blas_complex
#define WEFT_COMPLEX Dz
#define WEFT_BY_REAL Zd
#include "detail/blas_calls.inc"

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
  if (a_type == CUDA_R_8I && c_type == CUDA_R_32I) {
    using T = std::conditional_t<true, signed char, Compute>;
    return weft::detail::cuda::blas<T>::gemm_of_bytes(
        handle, m, n, k, (const int*)alpha, {(const T*)a, a_op, lda, a_step}, {(const T*)b, b_op, ldb, b_step},
        (const int*)beta, (int*)c, ldc, c_step, count);
  }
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

template <class Compute>
cublasStatus_t cublasGemmBatchedEx(WEFT_CUBLAS_SHAPE, const void* alpha, const void* const* a, cudaDataType a_type,
                                   int lda, const void* const* b, cudaDataType b_type, int ldb, const void* beta,
                                   void* const* c, cudaDataType c_type, int ldc, int count, Compute compute,
                                   cublasGemmAlgo_t algorithm) {
  const auto one = [&](const void* left, const void* right, void* sum) {
    return cublasGemmEx(handle, a_op, b_op, m, n, k, alpha, left, a_type, lda, right, b_type, ldb, beta, sum, c_type,
                        ldc, compute, algorithm);
  };
  return weft::detail::cuda::blas<float>::each_in_batch(handle, count, one, a, b, c);
}

template <class Compute = cublasComputeType_t>
cublasStatus_t cublasSgemmEx(WEFT_CUBLAS_SHAPE, const float* alpha, const void* a, cudaDataType a_type, int lda,
                             const void* b, cudaDataType b_type, int ldb, const float* beta, void* c,
                             cudaDataType c_type, int ldc) {
  if (c_type == CUDA_R_64F || c_type == CUDA_R_32I) return CUBLAS_STATUS_NOT_SUPPORTED;
  return cublasGemmEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                      Compute(CUBLAS_COMPUTE_32F), CUBLAS_GEMM_DEFAULT);
}
#undef WEFT_CUBLAS_SHAPE
