// The C library's generators that keep their own state. Each thread has a sequence of its own.
#include "compiler/devicelib/c/error_number.hpp"

#include <cstdint>

using std::uint32_t;
using std::uint64_t;
using weft::devicelib::thread_state;

uint32_t local_id(uint32_t axis) asm("weft.local_id");
uint32_t group_id(uint32_t axis) asm("weft.group_id");
uint32_t group_size(uint32_t axis) asm("weft.group_size");
[[gnu::const]] uint64_t launch_seed() asm("weft.random_seed");

namespace {

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014), with Stafford's constants.
uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

uint64_t next_bits() {
  constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  uint64_t& position = thread_state()->random_position;
  if (position == 0) {
    position = launch_seed();
#pragma unroll
    for (uint32_t axis = 0; axis < 3; ++axis)
      position = mix(position + uint64_t{group_id(axis)} * group_size(axis) + local_id(axis));
  }
  return mix(position += golden_ratio);
}

}  // namespace

extern "C" {

int weft_early_rand() { return static_cast<int>(next_bits() >> 33); }
std::int64_t weft_early_random() { return weft_early_rand(); }
std::int64_t weft_early_lrand48() { return weft_early_rand(); }
std::int64_t weft_early_mrand48() { return static_cast<std::int32_t>(next_bits()); }
double weft_early_drand48() { return __builtin_bit_cast(double, uint64_t{0x3ff} << 52 | next_bits() >> 16 << 4) - 1; }
}
