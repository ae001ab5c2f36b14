// The worst error of each function of <cmath> and of weft::fast on every device, against the host's long double.
#include <weft/testing.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

namespace {

using namespace weft;
using Exact = long double;

constexpr std::size_t samples = 1 << 18;

template <class Real> using Operands = std::vector<std::pair<Real, Real>>;

/// Half are of any magnitude, and half within 1, 10 or 200 of zero.
template <class Real> const Operands<Real>& any_operands() {
  const auto one = [](philox& random) {
    if (random() % 2 == 0) return test::any<Real>{}(random);
    return std::array<Real, 3>{1, 10, 200}[random() % 3] * random.uniform<Real>(-1, 1);
  };
  static const auto operands =
      test::generate(samples, [&](philox& random) { return std::pair{one(random), one(random)}; });
  return operands;
}

Operands<float> operands_between(float least, float most) {
  const test::between<float> one{least, most};
  return test::generate(samples, [&](philox& random) { return std::pair{one(random), one(random)}; });
}

enum class Measure : std::uint8_t { ulps, absolute };

/// A cell for each device. Denormal results are left out, since a device may flush them.
template <class Real, class Function, class Reference>
std::vector<std::string> worst_errors(const Operands<Real>& operands, Function function, Reference reference,
                                      Measure measure = Measure::ulps) {
  std::vector<Exact> exact;
  exact.reserve(operands.size());
  for (const auto& [x, y] : operands) exact.push_back(reference(Exact{x}, Exact{y}));
  std::vector<std::string> cells;
  for (const device& each : devices()) {
    if (sizeof(Real) > sizeof(float) && !each.has(feature::fp64)) {
      cells.emplace_back("none");
      continue;
    }
    const queue q(each);
    const buffer in(q, operands);
    buffer<Real> out(q, in.size());
    q.for_each(in.size(), [function, in = in.data(), out = out.data()](std::size_t i) {
      out[i] = function(in[i].first, in[i].second);
    });
    const std::vector<Real> got = q.read(out);
    double worst = 0;
    for (std::size_t i = 0; i < got.size(); ++i)
      if (!(exact[i] != 0 && std::abs(exact[i]) < std::numeric_limits<Real>::min()))
        worst = std::max<double>(
            worst, measure == Measure::ulps ? test::ulp_error(got[i], exact[i]) : std::abs(got[i] - exact[i]));
    char text[32];
    std::snprintf(text, sizeof text, measure == Measure::ulps ? "%.1f" : "%.0e", worst);
    cells.emplace_back(text);
  }
  return cells;
}

void heading(const char* first) {
  std::printf("\n| %s |", first);
  for (const device& each : devices()) std::printf(" %s |", each.name().c_str());
  std::puts("");
}

template <class Function> void standard(const char* name, Function function) {
  const auto singles = worst_errors(any_operands<float>(), function, function),
             doubles = worst_errors(any_operands<double>(), function, function);
  std::printf("| `%s` |", name);
  for (std::size_t i = 0; i < singles.size(); ++i) std::printf(" %s / %s |", singles[i].c_str(), doubles[i].c_str());
  std::puts("");
}

template <class Function, class Reference>
void approximation(const char* name, float least, float most, Measure measure, Function function, Reference reference) {
  std::printf("| `%s`, %.3g to %.3g, %s |", name, least, most, measure == Measure::ulps ? "ULP" : "absolute");
  for (const std::string& cell : worst_errors(operands_between(least, most), function, reference, measure))
    std::printf(" %s |", cell.c_str());
  std::puts("");
}

#define OF_XY(expression) [](auto x, [[maybe_unused]] auto y) { return expression; }
#define UNARY(name) standard(#name, OF_XY(std::name(x)))
#define BINARY(name) standard(#name, OF_XY(std::name(x, y)))
#define FAST(name, least, most, measure) \
  approximation(#name, least, most, Measure::measure, OF_XY(fast::name(x)), OF_XY(std::name(x)))

void measure_standard_functions() {
  heading("float / double");
  standard("x / y", OF_XY(x / y));
  UNARY(sqrt), UNARY(cbrt), BINARY(hypot);
  UNARY(exp), UNARY(exp2), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p), BINARY(pow);
  UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), BINARY(atan2);
  UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh);
  UNARY(erf), UNARY(erfc), UNARY(tgamma);
  standard("lgamma(abs(x))", OF_XY(std::lgamma(std::abs(x))));
}

void measure_approximations() {
  constexpr float pi = std::numbers::pi_v<float>;
  heading("weft::fast");
  FAST(sin, -pi, pi, absolute), FAST(cos, -pi, pi, absolute), FAST(tan, -pi / 4, pi / 4, absolute),
      FAST(tanh, -12, 12, absolute);
  FAST(log, 0.5F, 2, absolute), FAST(log2, 0.5F, 2, absolute), FAST(log2, 2, 1e6F, ulps);
  FAST(exp, -10, 10, ulps), FAST(exp2, -10, 10, ulps), FAST(sqrt, 1e-3F, 100, ulps);
  approximation("rsqrt", 1e-3F, 100, Measure::ulps, OF_XY(fast::rsqrt(x)), OF_XY(1 / std::sqrt(x)));
  approximation("divide", 1e-3F, 100, Measure::ulps, OF_XY(fast::divide(x, y)), OF_XY(x / y));
  approximation("pow", 0.1F, 4, Measure::ulps, OF_XY(fast::pow(x, y)), OF_XY(std::pow(x, y)));
}

}  // namespace

int main() try {
  std::printf("Worst errors over %zu inputs, in ULP\n", samples);
  for (const device& each : devices()) std::printf("%s is %s\n", each.name().c_str(), each.model().c_str());
  measure_standard_functions();
  measure_approximations();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "bench_accuracy: %s\n", failure.what());
  return 1;
}
