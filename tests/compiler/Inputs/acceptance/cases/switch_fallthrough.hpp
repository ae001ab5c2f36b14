// Switch arms that fall into each other and through a default placed in the middle.
#pragma once
#include <cstdint>
namespace cases::switch_fallthrough {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  const std::uint32_t key = in[i], extra = in[(i + 17) & 1023];
  std::uint32_t a = key ^ i, b = 1;
  switch (key & 7) {
    case 5: a += extra; [[fallthrough]];
    case 0:
      b = a >> 7;
      if (extra & 16) break;
      [[fallthrough]];
    default: a = a * 9 + b; [[fallthrough]];
    case 2:
    case 7: b ^= in[a & 1023]; break;
    case 3:
      if (extra < key) return extra - a;
      b = extra;
      [[fallthrough]];
    case 6: a = ~a + (b << 3);
  }
  return a * 17 + b;
}
}  // namespace cases::switch_fallthrough
