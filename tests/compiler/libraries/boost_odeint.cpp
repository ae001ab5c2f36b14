// Boost's Odeint, with states of a fixed size and on the heap.
// REQUIRES: full, boost
// RUN: weft++ --weft-targets=%one_cpu,check,vulkan,opencl -I%inputs %s -o %t && %t
#include "libraries.hpp"

#include <boost/numeric/odeint.hpp>

#include <array>
#include <vector>

namespace odeint = boost::numeric::odeint;
using library_test::compare;

constexpr auto lorenz = [](const auto& x, auto& slope, double /*time*/) {
  slope[0] = 10 * (x[1] - x[0]);
  slope[1] = 28 * x[0] - x[1] - x[0] * x[2];
  slope[2] = x[0] * x[1] - 8.0 / 3 * x[2];
};

template <class State> std::array<double, 8> integrate(double start) {
  State fixed{start, 1, 1}, adaptive = fixed;
  double path = 0;
  odeint::integrate_const(odeint::runge_kutta4<State>(), lorenz, fixed, 0.0, 1.0, 0.01,
                          [&](const State& x, double /*time*/) { path += x[2]; });
  const std::size_t steps = odeint::integrate_adaptive(
      odeint::make_controlled<odeint::runge_kutta_dopri5<State>>(1e-9, 1e-9), lorenz, adaptive, 0.0, 1.0, 0.01);
  return {fixed[0], fixed[1], fixed[2], path, adaptive[0], adaptive[1], adaptive[2], static_cast<double>(steps)};
}

int main() {
  const weft::test::trial close{.count = 64, .within = {.absolute = 1e-9, .relative = 1e-9}};
  const weft::test::between start(1.0, 10.0);
  compare("std::array", close, [](double x) { return integrate<std::array<double, 3>>(x); }, start);
  compare("std::vector", close, [](double x) { return integrate<std::vector<double>>(x); }, start);
  return library_test::status;
}
