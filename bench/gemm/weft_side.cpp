#include "gemm/weft_side.hpp"

#include <weft/gemm.hpp>

namespace bench {
namespace {

template <class T> weft::view<T, 3> matrices(T* data, std::size_t count, std::ptrdiff_t rows, std::ptrdiff_t columns) {
  return {
      data, {count, static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)}, {rows * columns, columns, 1}};
}

template <class T> void multiply_as(const weft::queue& q, const GemmJob& job) {
  const auto a = matrices(static_cast<const T*>(job.a), job.batches, job.rows, job.depth);
  const auto c = matrices(static_cast<T*>(job.c), job.batches, job.rows, job.columns);
  const auto* const weights = static_cast<const T*>(job.b);
  const auto b = matrices(weights, job.batches, job.depth, job.columns);
  if constexpr (sizeof(T) == 2) {
    if (job.bias != nullptr)
      return weft::gemm(q, a, b, c, [bias = job.bias](float sum, std::size_t /*row*/, std::size_t column) {
        const float x = sum + bias[column];
        return weft::fast::divide(x, 1 + weft::fast::exp(-gelu_argument(x)));
      });
  }
  weft::gemm(q, a,
             job.b_is_transposed ? matrices(weights, job.batches, job.columns, job.depth).transposed()
                                 : weft::strided_view<const T, 3>(b),
             c);
}

}  // namespace

void multiply(const weft::queue& q, const GemmJob& job, bool only_tiles) {
  const weft::detail::algorithms::tunables_override settings({.force_portable_tiles = only_tiles});
  switch (job.number) {
    case Number::bfloat16: return multiply_as<weft::bfloat16>(q, job);
    case Number::float32: return multiply_as<float>(q, job);
    case Number::float64: return multiply_as<double>(q, job);
  }
}

}  // namespace bench
