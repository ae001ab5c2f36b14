// Times several ways to do some work, on the host's clock.
#pragma once

#include "statistics.hpp"

#include <chrono>
#include <functional>

namespace bench {

inline constexpr int repetitions = 21;

/// The median seconds of each. They take turns, and each waits for its work. Sides that use different APIs need
/// `leads_in`, an untimed call in which the card changes over.
inline std::vector<double> time_in_turn(const std::vector<std::function<void()>>& sides, bool leads_in = false) {
  std::vector<std::vector<double>> times(sides.size());
  for (int round = -2; round < repetitions; ++round) {
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (leads_in) sides[side]();
      const auto start = std::chrono::steady_clock::now();
      sides[side]();
      if (round >= 0)
        times[side].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }
  std::vector<double> medians(sides.size());
  std::ranges::transform(times, medians.begin(), [](std::vector<double>& each) { return median(each); });
  return medians;
}

}  // namespace bench
