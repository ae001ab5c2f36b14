// Writes the demo page's picture as the host computes it, in RGBA. It takes the width, the height, the samples, and the
// camera's turn and zoom.
#include "examples/path_tracer/display.hpp"
#include "examples/path_tracer/web/orbit.hpp"

#include <cstdio>
#include <string>

int main(int count, char** arguments) {
  using namespace tracer;
  if (count != 6) return 2;
  const std::uint32_t width = std::stoi(arguments[1]), height = std::stoi(arguments[2]),
                      samples = std::stoi(arguments[3]);
  const Orbit orbit{.turn = std::stof(arguments[4]), .zoom = std::stof(arguments[5])};
  const std::vector<Sphere> spheres = still_life_spheres();
  const Scene scene{camera_in(orbit, spheres, width, height), spheres};
  for (std::uint32_t pixel = 0; pixel < width * height; ++pixel) {
    const std::uint32_t colour = to_rgba(sum_of_samples(scene, pixel, 0, samples) / samples);
    std::fwrite(&colour, sizeof colour, 1, stdout);
  }
}
