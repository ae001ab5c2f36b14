// The standard kernels, and the numerical library from its headers.
#include <weft/algorithms.hpp>
#include <weft/gemm.hpp>

#include "expect.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

int main() {
  const weft::queue q;
  std::vector<unsigned> words(20'011);
  std::ranges::generate(words, std::mt19937(1));
  weft::buffer values(q, words);
  EXPECT(weft::reduce(q, values, 7U) == std::accumulate(words.begin(), words.end(), 7U));
  weft::sort(q, values);
  std::ranges::sort(words);
  EXPECT(q.read(values) == words);
  weft::inclusive_scan(q, values, values);
  std::inclusive_scan(words.begin(), words.end(), words.begin());
  EXPECT(q.read(values) == words);

  constexpr std::size_t side = 37;
  std::vector<float> matrix(side * side), square(side * side);
  std::ranges::transform(words.begin(), words.begin() + side * side, matrix.begin(), [](unsigned x) { return x % 9; });
  for (std::size_t i = 0; i < square.size(); ++i)
    for (std::size_t k = 0; k < side; ++k) square[i] += matrix[i / side * side + k] * matrix[k * side + i % side];
  const weft::buffer factor(q, matrix);
  weft::buffer<float> product(q, square.size());
  weft::gemm(q, weft::view(factor, side, side), weft::view(factor, side, side), weft::view(product, side, side));
  EXPECT(q.read(product) == square);
}
