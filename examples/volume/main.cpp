// Renders a glowing cloud by marching rays through a texture of three dimensions.
//
// usage: volume [FILE.png [SIDE]]
#include "../path_tracer/png.hpp"
#include "cloud.hpp"

#include <cstdio>
#include <string>

int main(int argc, char** argv) try {
  const std::string path = argc > 1 ? argv[1] : "volume.png";
  const std::uint32_t side = argc > 2 ? std::stoul(argv[2]) : 768, voxels = std::clamp(side / 3, 2U, 512U);
  const float step = 1.F / static_cast<float>(voxels), pixel = 2.F / static_cast<float>(side);

  const weft::queue q;
  const volume::Density cloud = volume::make_cloud(q, voxels);
  const volume::Palette palette = volume::make_palette(q, step);
  const volume::Renderer render{cloud.sampled(), palette.sampled(), step};

  weft::buffer<tracer::Vec3> pixels(q, std::size_t{side} * side);
  const weft::view picture(pixels, side, side);
  q.for_each(picture.extents(), [=](std::size_t row, std::size_t column) {
    const volume::Rgba light =
        render((static_cast<float>(column) + 0.5F) * pixel - 1, (static_cast<float>(row) + 0.5F) * pixel - 1);
    picture(row, column) = {light.r, light.g, light.b};
  });
  tracer::write_png(path, q.read(pixels), side, side);
  std::printf("wrote %s on %s, with textures in %s\n", path.c_str(), q.device().name().c_str(),
              q.device().has(weft::feature::texture_units) ? "its texture units" : "software");
} catch (const std::exception& problem) {
  std::fprintf(stderr, "volume: %s\n", problem.what());
  return 1;
}
