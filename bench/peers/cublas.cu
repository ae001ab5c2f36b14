// cuBLAS with a workspace kept ready, and a separate kernel for the bias and GELU.
#include "gemm/job.hpp"

#include <cublas_v2.h>
#include <cuda_bf16.h>

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw cudaGetErrorString(status);
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw cublasGetStatusString(status);
}

cudaStream_t stream;
cublasHandle_t handle;

void start(int device) {
  constexpr std::size_t workspace_bytes = 32 << 20;  // What NVIDIA recommends for Hopper.
  void* workspace = nullptr;
  check(cudaSetDevice(device));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&workspace, workspace_bytes));
  check(cublasCreate(&handle));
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

}  // namespace

const char* bench_peer_multiply(const GemmJob* job) try {
  if (handle == nullptr) start(job->device);
  const auto [number, batches, m, n, k, b_is_transposed, a, b, c, bias, device] = *job;
  const bool is_double = number == Number::float64;
  const cudaDataType type = is_double ? CUDA_R_64F : number == Number::float32 ? CUDA_R_32F : CUDA_R_16BF;
  const cublasComputeType_t sums = is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  static constexpr float floats[] = {1, 0};
  static constexpr double doubles[] = {1, 0};
  const void *one = floats, *zero = floats + 1;
  if (is_double) one = doubles, zero = doubles + 1;
  // Its matrices are in columns, so it computes the transpose.
  const cublasOperation_t turn = b_is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  const int pitch = b_is_transposed ? k : n;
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
