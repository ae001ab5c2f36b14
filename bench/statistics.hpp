// Summaries of measurements.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace bench {

/// Returns the median of an odd number of values.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline double geometric_mean(std::span<const double> values) {
  double log_sum = 0;
  for (const double value : values) log_sum += std::log(value);
  return std::exp(log_sum / values.size());
}

}  // namespace bench
