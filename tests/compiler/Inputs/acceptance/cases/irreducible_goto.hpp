// A cycle of three labels that goto can enter at any of them, with two ways out.
#pragma once
#include <cstdint>
namespace cases::irreducible_goto {
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  std::uint32_t state = in[i], trail = i;
  std::uint32_t fuel = 3 + in[(i + 5) & 1023] % 11;
  if (state % 3 == 1) goto stir;
  if (state % 3 == 2) goto fold;
fetch:
  state += in[(state >> 4) & 1023];
  trail = trail * 5 + 1;
  if (state & 32) goto fold;
stir:
  state ^= state << 7;
  trail = trail * 5 + 2;
  if (--fuel == 0) return state - trail;
  if (state & 512) goto fetch;
fold:
  state = (state >> 3) + trail * 0x01000193u;
  trail = trail * 5 + 3;
  if (--fuel != 0) {
    if (state & 4) goto stir;
    goto fetch;
  }
  return state ^ trail;
}
}  // namespace cases::irreducible_goto
