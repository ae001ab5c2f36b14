// The path tracer as a web page. It adds samples for as long as the camera rests, and starts again when it moves.
#include <weft/weft.hpp>

#include "../display.hpp"
#include "../render.hpp"
#include "orbit.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <vector>

namespace tracer {

struct Settings {
  std::uint32_t width, height, samples;
};

// These are in page.js.
extern "C" {
void page_start(const char* device, Settings* settings);
/// Waits for the browser's next frame, and gives the camera's place.
void page_next_frame(Orbit* orbit);
void page_show(const std::uint32_t* pixels, std::uint32_t width, std::uint32_t height, std::uint32_t samples,
               double paths_per_second);
}

namespace {

class Viewer {
 public:
  Viewer() { page_start(q_.device().model().c_str(), &settings_); }

  [[noreturn]] void run() {
    using namespace std::chrono;
    steady_clock::time_point last_move;
    for (Orbit shown{.zoom = 0};;) {
      Orbit wanted;
      page_next_frame(&wanted);
      if (wanted != shown) {
        restart(shown = wanted, preview_scale());
        last_move = steady_clock::now();
      } else if (scene_.camera.width != settings_.width && steady_clock::now() - last_move > 300ms) {
        restart(shown, 1);
      }
      if (samples_ < settings_.samples) refine();
    }
  }

 private:
  /// What the device can trace between two frames.
  double paths_per_frame() const { return paths_per_second_ / 30; }

  /// A slow device shows a smaller picture while the camera moves.
  std::uint32_t preview_scale() const {
    const double scale = std::sqrt(1. * settings_.width * settings_.height / paths_per_frame());
    return static_cast<std::uint32_t>(std::clamp(std::ceil(scale), 1., 8.));
  }

  void restart(const Orbit& orbit, std::uint32_t scale) {
    const std::uint32_t width = settings_.width / scale, height = settings_.height / scale;
    scene_ = {camera_in(orbit, spheres_, width, height), spheres_on_device_.span()};
    sums_ = weft::buffer<Vec3>(q_, std::size_t{width} * height);
    colours_ = weft::buffer<std::uint32_t>(q_, sums_.size());
    q_.fill(sums_, {0, 0, 0});
    samples_ = 0;
  }

  void refine() {
    const auto more = static_cast<std::uint32_t>(
        std::clamp<double>(paths_per_frame() / sums_.size(), 1, settings_.samples - samples_));
    const auto start = std::chrono::steady_clock::now();
    add_samples(q_, scene_, sums_, samples_, samples_ + more);
    samples_ += more;
    q_.for_each(sums_.size(), [sums = sums_.span(), colours = colours_.span(), samples = samples_](std::size_t pixel) {
      colours[pixel] = to_rgba(sums[pixel] / samples);
    });
    const std::vector<std::uint32_t> pixels = q_.read(colours_);
    // A browser's clock is coarse.
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    paths_per_second_ = 1. * more * pixels.size() / std::max(time.count(), 2e-3);
    page_show(pixels.data(), scene_.camera.width, scene_.camera.height, samples_, paths_per_second_);
  }

  const weft::queue q_;
  const std::vector<Sphere> spheres_ = still_life_spheres();
  const weft::buffer<Sphere> spheres_on_device_{q_, spheres_};
  Settings settings_{};
  Scene scene_{};
  weft::buffer<Vec3> sums_;
  weft::buffer<std::uint32_t> colours_;
  std::uint32_t samples_ = 0;
  double paths_per_second_ = 1;
};

}  // namespace
}  // namespace tracer

int main() { tracer::Viewer().run(); }
