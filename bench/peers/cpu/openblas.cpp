// OpenBLAS, on as many threads as it finds cores, and on one.
#include "gemm/job.hpp"

#include <cblas.h>

#include <string>

namespace bench {

const char* bench_peer_way(const GemmJob* job) {
  // Its name for the processor shows whether it has fallen back on slow code.
  static const std::string core = openblas_get_corename(), ways[] = {core + ", all cores", core + ", one core"};
  return job->way < 2 ? ways[job->way].c_str() : nullptr;
}

const char* bench_peer_multiply(const GemmJob* job) {
  static const int cores = openblas_get_num_threads();
  openblas_set_num_threads(job->way == 0 ? cores : 1);
  const auto [number, batches, m, n, k, b_is_transposed, a, b, c, bias, device, way] = *job;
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
