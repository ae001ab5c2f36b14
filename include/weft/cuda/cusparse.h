// cuSPARSE's common calls, on Weft's sparse kernels. Those that launch kernels are templates, so that a file compiles
// only the kernels that it uses.
#pragma once
#pragma GCC system_header

#include "cuComplex.h"
#include "detail/sparse_descriptors.hpp"
#include "detail/sparse_operations.hpp"
#include "library_types.h"

#define CUSPARSE_H_
#define CUSPARSEAPI
#define CUSPARSE_VER_MAJOR 12
#define CUSPARSE_VER_MINOR 6
#define CUSPARSE_VER_PATCH 0
#define CUSPARSE_VERSION 12600

inline cusparseStatus_t cusparseGetVersion(cusparseHandle_t /*handle*/, int* version) {
  return *version = CUSPARSE_VERSION, CUSPARSE_STATUS_SUCCESS;
}

inline const char* cusparseGetErrorName(cusparseStatus_t status) {
  switch (status) {
#define WEFT_CUSPARSE_NAME(name) \
  case CUSPARSE_STATUS_##name: return "CUSPARSE_STATUS_" #name;
    WEFT_CUSPARSE_NAME(SUCCESS)
    WEFT_CUSPARSE_NAME(NOT_INITIALIZED)
    WEFT_CUSPARSE_NAME(ALLOC_FAILED)
    WEFT_CUSPARSE_NAME(INVALID_VALUE)
    WEFT_CUSPARSE_NAME(ARCH_MISMATCH)
    WEFT_CUSPARSE_NAME(MAPPING_ERROR)
    WEFT_CUSPARSE_NAME(EXECUTION_FAILED)
    WEFT_CUSPARSE_NAME(INTERNAL_ERROR)
    WEFT_CUSPARSE_NAME(MATRIX_TYPE_NOT_SUPPORTED)
    WEFT_CUSPARSE_NAME(ZERO_PIVOT)
    WEFT_CUSPARSE_NAME(NOT_SUPPORTED)
    WEFT_CUSPARSE_NAME(INSUFFICIENT_RESOURCES)
#undef WEFT_CUSPARSE_NAME
  }
  return "an unknown status";
}
inline const char* cusparseGetErrorString(cusparseStatus_t status) {
  switch (status) {
    case CUSPARSE_STATUS_SUCCESS: return "success";
    case CUSPARSE_STATUS_NOT_INITIALIZED: return "the handle is null";
    case CUSPARSE_STATUS_ALLOC_FAILED: return "out of memory";
    case CUSPARSE_STATUS_INVALID_VALUE: return "invalid value";
    case CUSPARSE_STATUS_NOT_SUPPORTED: return "operation not supported";
    default: return "the operation failed";
  }
}

// Every algorithm is the same one, which gives the same bits on every run.

#define WEFT_CUSPARSE_SPMV                                                                           \
  cusparseHandle_t handle, cusparseOperation_t of_a, const void *alpha, cusparseConstSpMatDescr_t a, \
      cusparseConstDnVecDescr_t x, const void *beta, cusparseDnVecDescr_t y, cudaDataType type, cusparseSpMVAlg_t
inline cusparseStatus_t cusparseSpMV_bufferSize(WEFT_CUSPARSE_SPMV, size_t* bytes) {
  return weft::detail::cuda::ask_workspace(handle, bytes);
}
template <class Late = void> cusparseStatus_t cusparseSpMV_preprocess(WEFT_CUSPARSE_SPMV, void* workspace) {
  return weft::detail::cuda::preprocess<Late>(handle, of_a, a, workspace);
}
template <class Late = void> cusparseStatus_t cusparseSpMV(WEFT_CUSPARSE_SPMV, void* workspace) {
  return weft::detail::cuda::multiply_sparse<Late>(handle, true, of_a, {}, alpha, a, x, beta, y, type, workspace);
}
#undef WEFT_CUSPARSE_SPMV

#define WEFT_CUSPARSE_SPMM                                                                                \
  cusparseHandle_t handle, cusparseOperation_t of_a, cusparseOperation_t of_b, const void *alpha,         \
      cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, const void *beta, cusparseDnMatDescr_t c, \
      cudaDataType type, cusparseSpMMAlg_t
inline cusparseStatus_t cusparseSpMM_bufferSize(WEFT_CUSPARSE_SPMM, size_t* bytes) {
  return weft::detail::cuda::ask_workspace(handle, bytes);
}
template <class Late = void> cusparseStatus_t cusparseSpMM_preprocess(WEFT_CUSPARSE_SPMM, void* workspace) {
  return weft::detail::cuda::preprocess<Late>(handle, of_a, a, workspace);
}
template <class Late = void> cusparseStatus_t cusparseSpMM(WEFT_CUSPARSE_SPMM, void* workspace) {
  return weft::detail::cuda::multiply_sparse<Late>(handle, false, of_a, of_b, alpha, a, b, beta, c, type, workspace);
}
#undef WEFT_CUSPARSE_SPMM

template <class Late = void>
cusparseStatus_t cusparseGather(cusparseHandle_t handle, cusparseConstDnVecDescr_t y, cusparseSpVecDescr_t x) {
  return weft::detail::cuda::gather_or_scatter<Late>(handle, x, y, false);
}
template <class Late = void>
cusparseStatus_t cusparseScatter(cusparseHandle_t handle, cusparseConstSpVecDescr_t x, cusparseDnVecDescr_t y) {
  return weft::detail::cuda::gather_or_scatter<Late>(handle, x, y, true);
}

#define WEFT_CUSPARSE_CSR2CSC                                                                        \
  cusparseHandle_t handle, int rows, int columns, int count, const void *values, const int *offsets, \
      const int *indices, void *new_values, int *new_offsets, int *new_indices, cudaDataType type,   \
      cusparseAction_t action, cusparseIndexBase_t base, cusparseCsr2CscAlg_t
inline cusparseStatus_t cusparseCsr2cscEx2_bufferSize(WEFT_CUSPARSE_CSR2CSC, size_t* bytes) {
  return weft::detail::cuda::ask_workspace(handle, bytes);
}
template <class Late = void> cusparseStatus_t cusparseCsr2cscEx2(WEFT_CUSPARSE_CSR2CSC, void* /*workspace*/) {
  using namespace weft::detail::cuda;
  const bool has_values = action == CUSPARSE_ACTION_NUMERIC, is_valid = rows >= 0 && columns >= 0 && count >= 0;
  const cusparseSpMatDescr a{CUSPARSE_FORMAT_CSR,
                             rows,
                             columns,
                             count,
                             {offsets, CUSPARSE_INDEX_32I},
                             {indices, CUSPARSE_INDEX_32I},
                             base,
                             const_cast<void*>(values),
                             type};
  if (is_valid && (!is_supported(a) || (has_values && word_sized(type) == 0))) return CUSPARSE_STATUS_NOT_SUPPORTED;
  return run_sparse(handle, is_valid, [&](const weft::queue& q) {
    transpose_arrays<Late>(q, a, new_offsets, new_indices, has_values ? new_values : nullptr);
  });
}
#undef WEFT_CUSPARSE_CSR2CSC

template <class = void>
cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* of_rows, int count, int rows, int* offsets,
                                  cusparseIndexBase_t base) {
  using namespace weft::detail::cuda;
  return run_sparse(handle, count >= 0 && rows >= 0, [&](const weft::queue& q) {
    const index_array from = checked_indices(q, {of_rows, CUSPARSE_INDEX_32I}, count, base);
    const std::span<int> to = checked_array<int>(q, offsets, size_t(rows) + 1, "the array of offsets");
    q.for_each(to.size(), [=](size_t row) {
      const auto is_before = [&](uint32_t entry) { return from[entry] < static_cast<int64_t>(row); };
      to[row] = weft::detail::algorithms::partition_point<uint32_t>(0, count, is_before) + base;
    });
  });
}
template <class = void>
cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* offsets, int count, int rows, int* of_rows,
                                  cusparseIndexBase_t base) {
  using namespace weft::detail::cuda;
  return run_sparse(handle, count >= 0 && rows >= 0, [&](const weft::queue& q) {
    const index_array from = checked_indices(q, {offsets, CUSPARSE_INDEX_32I}, size_t(rows) + 1, base);
    const std::span<int> to = checked_array<int>(q, of_rows, count, "the array of rows");
    q.for_each(count, [=](size_t entry) {
      const auto is_before = [&](uint32_t row) { return from[row + 1] <= static_cast<int64_t>(entry); };
      to[entry] = weft::detail::algorithms::partition_point<uint32_t>(0, rows, is_before) + base;
    });
  });
}

template <class = void>
cusparseStatus_t cusparseCreateIdentityPermutation(cusparseHandle_t handle, int count, int* order) {
  using namespace weft::detail::cuda;
  return run_sparse(handle, count >= 0, [&](const weft::queue& q) {
    q.for_each(count, [to = checked_array<int>(q, order, count, "the permutation")](size_t i) {
      to[i] = static_cast<int>(i);
    });
  });
}

inline cusparseStatus_t cusparseXcoosort_bufferSizeExt(cusparseHandle_t handle, int /*rows*/, int /*columns*/,
                                                       int /*count*/, const int* /*major*/, const int* /*minor*/,
                                                       size_t* bytes) {
  return weft::detail::cuda::ask_workspace(handle, bytes);
}
inline constexpr auto& cusparseXcsrsort_bufferSizeExt = cusparseXcoosort_bufferSizeExt;
inline constexpr auto& cusparseXcscsort_bufferSizeExt = cusparseXcoosort_bufferSizeExt;

template <class Late = void>
cusparseStatus_t cusparseXcoosortByRow(cusparseHandle_t handle, int /*rows*/, int /*columns*/, int count, int* of_rows,
                                       int* of_columns, int* order, void* /*workspace*/) {
  return weft::detail::cuda::sort_entries<Late>(handle, 0, count, of_rows, of_columns, order);
}
template <class Late = void>
cusparseStatus_t cusparseXcoosortByColumn(cusparseHandle_t handle, int /*rows*/, int /*columns*/, int count,
                                          int* of_rows, int* of_columns, int* order, void* /*workspace*/) {
  return weft::detail::cuda::sort_entries<Late>(handle, 0, count, of_columns, of_rows, order);
}
template <class Late = void>
cusparseStatus_t cusparseXcsrsort(cusparseHandle_t handle, int rows, int /*columns*/, int count,
                                  const cusparseMatDescr* form, const int* offsets, int* indices, int* order,
                                  void* /*workspace*/) {
  if (form == nullptr || (rows == 0 && count != 0)) return CUSPARSE_STATUS_INVALID_VALUE;
  return weft::detail::cuda::sort_entries<Late>(handle, rows, count, offsets, indices, order, form->base);
}
template <class Late = void>
cusparseStatus_t cusparseXcscsort(cusparseHandle_t handle, int rows, int columns, int count,
                                  const cusparseMatDescr* form, const int* offsets, int* indices, int* order,
                                  void* workspace) {
  return cusparseXcsrsort<Late>(handle, columns, rows, count, form, offsets, indices, order, workspace);
}
