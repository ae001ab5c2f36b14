// The speed of each mathematical function, and its largest error in ULP.
#include "harness.cuh"

#include <limits>
#include <string>

constexpr int count = 1 << 20, checked = 1 << 16;

template <class T, class Function>
__global__ void sum_of_calls(const T* inputs, T* sums, int calls, Function function) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  T x = inputs[i], sum = 0;
  const T y = inputs[i ^ 1];
#pragma unroll 1
  for (int call = 0; call < calls; ++call, x *= T(0.9999)) sum += function(x, y);
  sums[i] = sum;
}

template <class T, class Function, class Exact>
void measure(const std::string& name, double least, double most, Function function, Exact exact) {
  const std::vector<T> inputs = random_values<T>(count, least, most);
  const OnDevice<T> given(inputs), sums(count);
  const auto launch = [&](int calls) {
    sum_of_calls<<<count / 256, 256>>>(given.data(), sums.data(), calls, function);
  };
  launch(1);
  const std::vector<T> found = sums.read();
  double worst = 0;
  for (int i = 0; i < checked; ++i) {
    const long double wanted = exact(inputs[i], inputs[i ^ 1]);
    const long double ulp = std::ldexp((long double)std::numeric_limits<T>::epsilon(), std::ilogb(wanted));
    if (const double error = std::fabs(found[i] - wanted) / ulp; !(error <= worst)) worst = error;
  }
  report(name.c_str(), milliseconds_of([&] { launch(200); }), worst, 16);
}

// A lambda that runs on the device cannot be generic for nvcc.
#define MEASURE_AS(name, least, most, expression, on_host)                                                         \
  {                                                                                                                \
    const auto exact = [](long double x, long double y) { return on_host; };                                       \
    measure<float>(name " float", least, most, [] __device__(float x, float y) { return expression; }, exact);     \
    measure<double>(name " double", least, most, [] __device__(double x, double y) { return expression; }, exact); \
  }
#define UNARY(name, least, most) MEASURE_AS(#name, least, most, name(x), name##l(x))
#define BINARY(name, least, most) MEASURE_AS(#name, least, most, name(x, y), name##l(x, y))

int main() {
  MEASURE_AS("y / x", 0.1, 100, y / x, y / x)
  MEASURE_AS("rsqrt", 0.1, 100, rsqrt(x), 1 / sqrtl(x))
  MEASURE_AS("sinpi", 0.01, 0.9, sinpi(x), sinl(3.14159265358979323846L * x))
  UNARY(sqrt, 0.1, 100)
  UNARY(cbrt, 0.1, 100)
  BINARY(hypot, 0.1, 100)
  UNARY(exp, -20, 20)
  UNARY(exp2, -20, 20)
  UNARY(exp10, -20, 20)
  UNARY(expm1, -4, 4)
  UNARY(log, 0.1, 10)
  UNARY(log2, 0.1, 10)
  UNARY(log10, 0.1, 10)
  UNARY(log1p, -0.9, 10)
  BINARY(pow, 0.1, 10)
  UNARY(sin, -100, 100)
  UNARY(cos, -100, 100)
  UNARY(tan, -100, 100)
  UNARY(asin, -1, 1)
  UNARY(acos, -1, 1)
  UNARY(atan, -4, 4)
  BINARY(atan2, -4, 4)
  UNARY(sinh, -4, 4)
  UNARY(cosh, -4, 4)
  UNARY(tanh, -4, 4)
  UNARY(asinh, -4, 4)
  UNARY(acosh, 1.1, 10)
  UNARY(atanh, -1, 1)
  UNARY(erf, -4, 4)
  UNARY(erfc, -4, 8)
  UNARY(lgamma, 3, 30)
  UNARY(tgamma, 0.1, 30)
  BINARY(fmod, 0.1, 100)
  UNARY(round, 1, 100)
}
