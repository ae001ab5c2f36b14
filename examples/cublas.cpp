// cuBLAS multiplies Weft's buffers, between two of Weft's kernels and in their order:
//
//     weft++ -O2 cublas.cpp -I/usr/local/cuda/include -L/usr/local/cuda/lib64 -lcublas
#include <weft/interop.hpp>

#include <cstdio>

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>

namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

}  // namespace

int main() try {
  constexpr int n = 512;
  const weft::queue q{weft::device("cuda")};
  weft::buffer<float> a(q, n * n), b(q, n * n), c(q, n * n);
  q.for_each(n * n, [a = a.data(), b = b.data()](std::size_t i) {
    a[i] = static_cast<float>(i % 7);
    b[i] = static_cast<float>(i % 5);
  });

  cublasHandle_t blas = nullptr;
  weft::with_native(q, [&](const weft::native_queue& native) {
    constexpr float one = 1, zero = 0;
    check(cublasCreate(&blas));
    check(cublasSetStream(blas, static_cast<cudaStream_t>(native.stream)));
    // cuBLAS's matrices are in columns, so this is c = a * b in rows.
    check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.data(), n, a.data(), n, &zero, c.data(), n));
  });
  q.for_each(n * n, [c = c.data()](std::size_t i) { c[i] = -c[i]; });
  const std::vector<float> result = q.read(c);
  check(cublasDestroy(blas));

  int wrong = 0;
  for (int i = 0; i < n * n; ++i) {
    int sum = 0;
    for (int k = 0; k < n; ++k) sum += (i / n * n + k) % 7 * ((k * n + i % n) % 5);
    wrong += result[i] != static_cast<float>(-sum) ? 1 : 0;
  }
  std::printf("%d of %d elements are wrong on %s\n", wrong, n * n, q.device().model().c_str());
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "cublas: %s\n", failure.what());
  return 1;
}

#else
int main() {
  std::fputs("cublas: this was built without cuBLAS's headers\n", stderr);
  return 1;
}
#endif
