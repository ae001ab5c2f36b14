// OpenBLAS, on as many threads as it finds cores.
#include "gemm/job.hpp"

#include <cblas.h>

namespace bench {

const char* bench_peer_multiply(const GemmJob* job) {
  const auto [number, batches, m, n, k, b_is_transposed, a, b, c, bias, device] = *job;
  if (number == Number::bfloat16 || batches != 1 || bias != nullptr)
    return "it takes single products of float or double";
  const auto multiply = [&]<class T>(T one, auto function) {
    function(CblasRowMajor, CblasNoTrans, b_is_transposed ? CblasTrans : CblasNoTrans, m, n, k, one,
             static_cast<const T*>(a), k, static_cast<const T*>(b), b_is_transposed ? k : n, 0, static_cast<T*>(c), n);
  };
  number == Number::float32 ? multiply(1.F, cblas_sgemm) : multiply(1., cblas_dgemm);
  return nullptr;
}

const char* bench_peer_wait() { return nullptr; }

}  // namespace bench
