// Loop-carried values that swap and rotate, so their phis must be assigned in parallel.
#pragma once
#include <cstdint>
namespace cases::loop_swap {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  std::uint32_t left = in[i], right = in[(i + 1) & 1023];
  std::uint32_t x = in[(i + 2) & 1023], y = ~left, z = i;
  std::uint32_t sum = 0;
  const std::uint32_t steps = in[(i + 3) & 1023] % 13;
  for (std::uint32_t k = 0; k < steps; ++k) {
    sum = sum * 31 + (left ^ (x >> 3));
    const std::uint32_t old_left = left;
    left = right;
    right = old_left;
    const std::uint32_t old_x = x;
    x = y;
    y = z;
    z = old_x;
  }
  return sum + left * 3 + right * 5 + x * 7 + y * 11 + z * 13;
}
}  // namespace cases::loop_swap
