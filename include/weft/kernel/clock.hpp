// The device's clock, for timing the parts of a kernel.
#pragma once

#include <weft/kernel/reflection.hpp>

#include <cstdint>

namespace weft {

/// Returns a count that rises at a rate of the device's own. Only the difference between two counts of one thread has a
/// meaning. A launch throws on a device without `feature::clock`.
inline std::uint64_t device_clock() {
#ifdef __clang__
  if (!on(target::opencl) && !on(target::metal) && !on(target::webgpu)) return __builtin_readcyclecounter();
#endif
  if (on(target::host)) detail::kernel_only("weft::device_clock");
  detail::builtin::unavailable("it reads the device's clock, which this target lacks");
  return 0;
}

}  // namespace weft
