// Runs the tracer on a device.
#pragma once

#include <weft/weft.hpp>

#include "tracer.hpp"

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>
#include <vector>

namespace tracer {

struct Rendering {
  std::vector<Vec3> picture;
  std::chrono::duration<double> time;
};

/// The kernel. It adds each pixel's samples from `first` up to `last` to its sum. The scene's spheres are in a buffer.
inline void add_samples(const weft::queue& q, const Scene& scene, weft::buffer<Vec3>& sums, std::uint32_t first,
                        std::uint32_t last) {
  q.for_each(sums.size(),
             [=, sums = sums.span()](std::size_t pixel) { sums[pixel] += sum_of_samples(scene, pixel, first, last); });
}

/// Calls `progress` with the passes done and their total.
inline Rendering render(const weft::queue& q, const Scene& on_host, std::uint32_t samples,
                        const std::function<void(std::uint32_t, std::uint32_t)>& progress) {
  const weft::buffer spheres(q, on_host.spheres);
  const Scene scene{on_host.camera, spheres.span()};
  weft::buffer<Vec3> picture(q, scene.camera.width * scene.camera.height);
  q.fill(picture, {0, 0, 0});

  add_samples(q, scene, picture, 0, 0);  // Loads the kernel, so that the time below is rendering alone.
  q.wait();

  const std::uint32_t passes = std::min(samples, 20U);
  progress(0, passes);
  const auto start = std::chrono::steady_clock::now();
  for (std::uint32_t pass = 0; pass < passes; ++pass) {
    add_samples(q, scene, picture, samples * pass / passes, samples * (pass + 1) / passes);
    q.wait();
    progress(pass + 1, passes);
  }
  const auto stop = std::chrono::steady_clock::now();
  std::vector<Vec3> means = q.read(picture);
  for (Vec3& pixel : means) pixel = pixel / samples;
  return {std::move(means), stop - start};
}

}  // namespace tracer
