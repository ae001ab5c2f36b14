// The device on which the library runs in these tests.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace weft_test {

struct PlayedDevice {
  const char* name;
  bool fuses;
  /// Its quotients and square roots are off by as much as Vulkan allows, in a random direction.
  bool is_loose;
  bool has_nvidia_estimates = false;
};

inline constexpr PlayedDevice played_devices[] = {
    {"exact", true, false}, {"loose", true, true}, {"loose_and_unfused", false, true}, {"nvidia", true, false, true}};

inline PlayedDevice played_device = played_devices[0];

/// Seeded: special values, then any bits at all, numbers of each size within 2^±40, and neighbours of 1 and 2.
template <class Real> std::vector<Real> sample_operands(std::uint32_t seed);

}  // namespace weft_test
