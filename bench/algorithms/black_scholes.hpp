// Prices of European options: a test of the maths library.
#pragma once

#include "dialect.hpp"

#include <cmath>

namespace bench {

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
BENCH_FUNCTION float normal_cdf(float x) {
  const float t = 1 / (1 + 0.2316419f * std::abs(x));
  const float series =
      t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
  const float tail = 0.39894228f * std::exp(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

BENCH_KERNEL(line_group, 1)
void black_scholes(float* __restrict__ calls, float* __restrict__ puts, const float* __restrict__ spots,
                   const float* __restrict__ strikes, const float* __restrict__ years, float rate, float volatility,
                   u32 n) {
  fixed_group_size<line_group>();
  const u32 i = line_index();
  if (i >= n) return;
  const float spot = spots[i], strike = strikes[i], time = years[i];
  const float spread = volatility * std::sqrt(time);
  const float d1 = (std::log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  const float cdf1 = normal_cdf(d1), cdf2 = normal_cdf(d1 - spread);
  const float discounted = strike * std::exp(-rate * time);
  calls[i] = spot * cdf1 - discounted * cdf2;
  puts[i] = discounted * (1 - cdf2) - spot * (1 - cdf1);
}

}  // namespace bench
