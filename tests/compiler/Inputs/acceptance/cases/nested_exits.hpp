// Three nested loops left by continue, break and an early return, with live counters.
#pragma once
#include <cstdint>
namespace cases::nested_exits {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  std::uint32_t acc = in[i], taken = 0;
  for (int row = -2; row <= 2; ++row) {
    const std::uint32_t head = in[(i + static_cast<std::uint32_t>(row * 37)) & 1023];
    if (head % 5 == 0) continue;
    std::uint32_t col = 0;
    for (; col < 4; ++col) {
      std::uint32_t word = in[(head + col) & 1023];
      if ((word & 3) == 1) continue;
      if ((word & 15) == 6) break;
      while (word > 0xffff) {
        if ((word & 63) == 43) return acc ^ (taken << 8) ^ col;
        if ((word & 7) == 0) break;
        acc = acc * 33 + word;
        word >>= 5;
      }
      acc += word;
      ++taken;
    }
    if (col == 1) break;
    acc ^= col << (row + 2);
  }
  return acc * 7 + taken;
}
}  // namespace cases::nested_exits
