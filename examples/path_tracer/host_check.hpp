// Traces some of the pixels again as plain host code, for a time to compare with and as a check.
#pragma once

#include "tracer.hpp"

#include <chrono>
#include <cstdint>
#include <span>

namespace tracer {

struct HostCheck {
  std::size_t pixels;                           ///< how many were traced
  std::chrono::duration<double> whole_picture;  ///< one thread's time, scaled up to all pixels
  bool agrees;
};

/// `scene` is in host memory, and each pixel of `picture` is the mean of `samples` paths.
///
/// The two sides draw the same random numbers but round differently, which now and then sends a path
/// elsewhere. So agreement is a statistical test; a right picture fails it under once in 10,000 times.
HostCheck check_on_host(const Scene& scene, std::uint32_t samples, std::span<const Vec3> picture);

}  // namespace tracer
