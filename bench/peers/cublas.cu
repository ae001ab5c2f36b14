// cuBLAS with a workspace kept ready. The first way is cublasGemmEx, with a separate kernel for the bias and GELU. The
// others are the algorithms that cuBLASLt suggests, with its own epilogue.
#include "gemm/job.hpp"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>

#include <cstdio>
#include <optional>
#include <string>

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw cudaGetErrorString(status);
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw cublasGetStatusString(status);
}

constexpr std::size_t workspace_bytes = 32 << 20;  // What NVIDIA recommends for Hopper.

cudaStream_t stream;
cublasHandle_t handle;
cublasLtHandle_t light_handle;
void* workspace;

void start(int device) {
  check(cudaSetDevice(device));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&workspace, workspace_bytes));
  check(cublasCreate(&handle));
  check(cublasLtCreate(&light_handle));
  check(cublasSetStream(handle, stream));
  check(cublasSetWorkspace(handle, workspace, workspace_bytes));
}

struct alignas(16) Eight {
  __nv_bfloat16 at[8];
};

__global__ void add_bias_and_gelu(Eight* c, const float* __restrict__ bias, int eights_in_row) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= eights_in_row) return;
  Eight& place = c[std::size_t{blockIdx.y} * eights_in_row + column];
  Eight values = place;
  const float4 low = reinterpret_cast<const float4*>(bias)[2 * column],
               high = reinterpret_cast<const float4*>(bias)[2 * column + 1];
  const float biases[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
  for (int i = 0; i < 8; ++i) {
    const float x = __bfloat162float(values.at[i]) + biases[i];
    values.at[i] = __float2bfloat16(__fdividef(x, 1 + __expf(-gelu_argument(x))));
  }
  place = values;
}

/// A job in cuBLAS's terms. Its matrices are in columns, so it computes the transpose.
struct Terms {
  explicit Terms(const GemmJob& job)
      : turn(job.b_is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N), pitch(job.b_is_transposed ? job.depth : job.columns) {
    static constexpr float floats[] = {1, 0};
    static constexpr double doubles[] = {1, 0};
    one = floats, zero = floats + 1;
    if (job.number == Number::bfloat16) type = CUDA_R_16BF;
    if (job.number != Number::float64) return;
    one = doubles, zero = doubles + 1;
    type = scale_type = CUDA_R_64F;
    sums = CUBLAS_COMPUTE_64F;
  }

  cublasOperation_t turn;
  int pitch;
  cudaDataType type = CUDA_R_32F, scale_type = CUDA_R_32F;
  cublasComputeType_t sums = CUBLAS_COMPUTE_32F;
  const void *one, *zero;
};

__global__ void narrow(__nv_bfloat16* to, const float* from) { to[blockIdx.x] = __float2bfloat16(from[blockIdx.x]); }

/// cuBLASLt's description of one job, and its algorithms for it.
class LightPlan {
 public:
  explicit LightPlan(const GemmJob& job) : terms_(job) {
    const int m = job.rows, n = job.columns, k = job.depth;
    check(cublasLtMatmulDescCreate(&product_, terms_.sums, terms_.scale_type));
    set(CUBLASLT_MATMUL_DESC_TRANSA, terms_.turn);
    if (job.bias != nullptr) {
      // It takes the bias in the result's type.
      check(cudaMalloc(&bias_, n * sizeof *bias_));
      narrow<<<n, 1, 0, stream>>>(bias_, job.bias);
      set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_BIAS);
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias_);
    }
    b_ = layout(terms_.pitch, job.b_is_transposed ? n : k, job.batches);
    a_ = layout(k, m, job.batches);
    c_ = layout(n, m, job.batches);
    cublasLtMatmulPreference_t preference = nullptr;
    check(cublasLtMatmulPreferenceCreate(&preference));
    check(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace_bytes,
                                               sizeof workspace_bytes));
    check(cublasLtMatmulAlgoGetHeuristic(light_handle, product_, b_, a_, c_, c_, preference, most, found_, &count_));
    cublasLtMatmulPreferenceDestroy(preference);
  }
  LightPlan(const LightPlan&) = delete;
  LightPlan& operator=(const LightPlan&) = delete;
  ~LightPlan() {
    for (cublasLtMatrixLayout_t each : {a_, b_, c_}) cublasLtMatrixLayoutDestroy(each);
    cublasLtMatmulDescDestroy(product_);
    cudaFree(bias_);
  }

  int count() const { return count_; }

  void multiply(const GemmJob& job, int algorithm) const {
    check(cublasLtMatmul(light_handle, product_, terms_.one, job.b, b_, job.a, a_, terms_.zero, job.c, c_, job.c, c_,
                         &found_[algorithm].algo, workspace, workspace_bytes, stream));
  }

 private:
  static constexpr int most = 8;

  template <class T> void set(cublasLtMatmulDescAttributes_t attribute, const T& value) {
    check(cublasLtMatmulDescSetAttribute(product_, attribute, &value, sizeof value));
  }

  cublasLtMatrixLayout_t layout(int rows, int columns, int batches) const {
    cublasLtMatrixLayout_t made = nullptr;
    const std::int64_t stride = std::int64_t{rows} * columns;
    check(cublasLtMatrixLayoutCreate(&made, terms_.type, rows, columns, rows));
    check(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batches, sizeof batches));
    check(cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
    return made;
  }

  Terms terms_;
  cublasLtMatmulDesc_t product_ = nullptr;
  cublasLtMatrixLayout_t a_ = nullptr, b_ = nullptr, c_ = nullptr;
  __nv_bfloat16* bias_ = nullptr;
  cublasLtMatmulHeuristicResult_t found_[most] = {};
  int count_ = 0;
};

std::optional<LightPlan> plan;

}  // namespace

const char* bench_peer_way(const GemmJob* job) try {
  if (job->way == 0) {
    if (handle == nullptr) start(job->device);
    plan.emplace(*job);
    return "cublasGemmEx";
  }
  static std::string name;
  name = "cuBLASLt's algorithm " + std::to_string(job->way);
  return job->way <= plan->count() ? name.c_str() : nullptr;
} catch (const char* failure) {
  std::fprintf(stderr, "cuBLAS failed: %s\n", failure);
  return nullptr;
}

const char* bench_peer_multiply(const GemmJob* job) try {
  const auto [number, batches, m, n, k, b_is_transposed, a, b, c, bias, device, way] = *job;
  if (way != 0) {
    plan->multiply(*job, way - 1);
    return nullptr;
  }
  const auto [turn, pitch, type, scale_type, sums, one, zero] = Terms(*job);
  check(batches == 1 ? cublasGemmEx(handle, turn, CUBLAS_OP_N, n, m, k, one, b, type, pitch, a, type, k, zero, c, type,
                                    n, sums, CUBLAS_GEMM_DEFAULT)
                     : cublasGemmStridedBatchedEx(handle, turn, CUBLAS_OP_N, n, m, k, one, b, type, pitch, 1LL * n * k,
                                                  a, type, k, 1LL * m * k, zero, c, type, n, 1LL * m * n, batches, sums,
                                                  CUBLAS_GEMM_DEFAULT));
  if (bias != nullptr)
    add_bias_and_gelu<<<dim3((n / 8 + 255) / 256, m), 256, 0, stream>>>(static_cast<Eight*>(c), bias, n / 8);
  return nullptr;
} catch (const char* failure) {
  return failure;
}

const char* bench_peer_wait() {
  const cudaError_t status = cudaStreamSynchronize(stream);
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

}  // namespace bench
