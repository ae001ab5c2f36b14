// What the random numbers of cuRAND and Thrust share.
#pragma once
#pragma GCC system_header

#include <cmath>
#include <cstddef>

namespace weft::detail::cuda {

/// The finaliser of SplitMix64.
inline unsigned long long mixed(unsigned long long x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9, x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

/// Returns the number that a standard normal variable exceeds with the probability `tail`, which is at most 0.5.
template <class T> T normal_with_tail(T tail) {
  // Halley's method refines formula 26.2.22 of Abramowitz and Stegun.
  const T t = std::sqrt(-2 * std::log(tail));
  T x = t - (T(2.30753) + T(0.27061) * t) / (1 + (T(0.99229) + T(0.04481) * t) * t);
  for (size_t step = 0; step < sizeof(T) / 4 + 1; ++step) {
    const T miss = (std::erfc(x * T(0.7071067811865476)) / 2 - tail) * T(2.5066282746310002) * std::exp(x * x / 2);
    x += miss / (1 - x * miss / 2);
  }
  return x;
}

}  // namespace weft::detail::cuda
