// A layer of a neural network: a bfloat16 product with its bias and activation fused in.
#include <weft/gemm.hpp>

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

using weft::bfloat16;

float gelu(float x) { return x / (1 + weft::fast::exp(-x * (1.5957691f + 0.0713548f * x * x))); }

template <class T> std::vector<T> random_numbers(std::size_t count) {
  static std::mt19937 generator;
  std::vector<T> numbers(count);
  for (T& number : numbers) number = std::normal_distribution(0.f, 0.3f)(generator);
  return numbers;
}

int main() {
  constexpr std::size_t tokens = 50, inputs = 96, outputs = 72;
  const auto x = random_numbers<bfloat16>(tokens * inputs), w = random_numbers<bfloat16>(inputs * outputs);
  const auto b = random_numbers<float>(outputs);

  weft::queue q;
  const weft::buffer activations(q, x), weights(q, w);
  const weft::buffer biases(q, b);
  weft::buffer<bfloat16> results(q, tokens * outputs);
  weft::gemm(
      q, weft::view(activations, tokens, inputs), weft::view(weights, inputs, outputs),
      weft::view(results, tokens, outputs),
      [bias = biases.data()](float sum, std::size_t /*row*/, std::size_t column) { return gelu(sum + bias[column]); });
  const std::vector<bfloat16> y = q.read(results);

  for (std::size_t i = 0; i < y.size(); ++i) {
    float sum = b[i % outputs];
    for (std::size_t k = 0; k < inputs; ++k) sum += float{x[i / outputs * inputs + k]} * w[k * outputs + i % outputs];
    if (!(std::abs(y[i] - gelu(sum)) <= 0.005f * (1 + std::abs(sum)))) {
      std::fprintf(stderr, "gemm: element %zu is %g, and should be %g\n", i, float{y[i]}, gelu(sum));
      return 1;
    }
  }
  std::printf("%s computed %zu x %zu outputs, from %g to %g\n", q.device().name().c_str(), tokens, outputs,
              float{y.front()}, float{y.back()});
}
