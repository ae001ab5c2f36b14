// Renders a picture on the best device present, then runs the very same code on one host thread.
#include <weft/weft.hpp>

#include "host_check.hpp"
#include "options.hpp"
#include "png.hpp"
#include "progress.hpp"
#include "render.hpp"
#include "still_life.hpp"
#include "tracer.hpp"

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <vector>

namespace tracer {
namespace {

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
  const auto [picture, time] = render(q, scene, samples, show_progress);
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
