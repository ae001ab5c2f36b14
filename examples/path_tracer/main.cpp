// Renders a picture on the best device present, then runs the very same code on one host thread.
#include <weft/weft.hpp>

#include "host_check.hpp"
#include "options.hpp"
#include "png.hpp"
#include "progress.hpp"
#include "still_life.hpp"
#include "tracer.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <vector>

namespace tracer {
namespace {

struct Rendering {
  std::vector<Vec3> picture;
  std::chrono::duration<double> time;
};

Rendering render(const weft::queue& q, const Scene& on_host, std::uint32_t samples) {
  const weft::buffer spheres(q, on_host.spheres);
  const Scene scene{on_host.camera, spheres.span()};
  weft::buffer<Vec3> picture(q, scene.camera.width * scene.camera.height);
  q.fill(picture, {0, 0, 0});

  const auto add_samples = [&](std::uint32_t first, std::uint32_t last) {
    q.for_each(picture.size(), [=, picture = picture.span()](std::size_t pixel) {
      picture[pixel] += sum_of_samples(scene, pixel, first, last) / samples;
    });
    q.wait();
  };
  add_samples(0, 0);  // Loads the kernel, so that the time below is rendering alone.

  const std::uint32_t passes = std::min(samples, 20U);
  show_progress(0, passes);
  const auto start = std::chrono::steady_clock::now();
  for (std::uint32_t pass = 0; pass < passes; ++pass) {
    add_samples(samples * pass / passes, samples * (pass + 1) / passes);
    show_progress(pass + 1, passes);
  }
  const auto stop = std::chrono::steady_clock::now();
  return {q.read(picture), stop - start};
}

std::uint32_t default_samples(const weft::device& device) {
  return device.target() == weft::target::cpu || device.target() == weft::target::check ? 40 : 4096;
}

void run(const Options& options) {
  const weft::queue q;
  const weft::device device = q.device();
  const std::uint32_t samples = options.samples.value_or(default_samples(device));
  const std::vector<Sphere> spheres = still_life_spheres();
  const Scene scene{still_life_camera(options.width, options.height), spheres};

  std::printf("Tracing %ux%u pixels with %u samples each on %s (%s)\n", options.width, options.height, samples,
              device.name().c_str(), device.model().c_str());
  const auto [picture, time] = render(q, scene, samples);
  write_png(options.output, picture, options.width, options.height);
  std::printf("Wrote %s\n", options.output.c_str());

  const HostCheck host = check_on_host(scene, samples, picture);
  if (!host.agrees) throw std::runtime_error("the picture from " + device.name() + " does not agree with the host's");
  std::printf("  %-16s %9.3f s  %.1f million paths a second\n", device.name().c_str(), time.count(),
              1e-6 * picture.size() * samples / time.count());
  std::printf("  %-16s %9.3f s  estimated from %zu of the pixels, which agree with the device's\n", "one host thread",
              host.whole_picture.count(), host.pixels);
  std::printf("Speed-up: %.1fx\n", host.whole_picture / time);
}

}  // namespace
}  // namespace tracer

int main(int argc, char** argv) try {
  const tracer::Options options = tracer::parse_options({argv + 1, argv + argc});
  if (options.help) {
    std::fputs(tracer::usage, stdout);
  } else {
    tracer::run(options);
  }
} catch (const std::exception& failure) {
  std::fprintf(stderr, "path_tracer: %s\n", failure.what());
  return 1;
}
