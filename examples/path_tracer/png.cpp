#include "png.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO  // Its own file writer does not notice a full disk.
#include <stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace tracer {
namespace {

/// Rolls highlights off as film does, then applies a display's gamma.
std::uint8_t to_display(float light) {
  const float exposed = 1 - std::exp(-1.3f * std::max(0.f, light));
  return static_cast<std::uint8_t>(std::lround(255 * std::pow(exposed, 1 / 2.2f)));
}

void append(void* file, void* bytes, int size) {
  static_cast<std::ofstream*>(file)->write(static_cast<const char*>(bytes), size);
}

}  // namespace

void write_png(const std::string& path, std::span<const Vec3> pixels, std::uint32_t width, std::uint32_t height) {
  constexpr int channels = 3;
  std::vector<std::uint8_t> bytes;
  bytes.reserve(channels * pixels.size());
  for (const Vec3& pixel : pixels)
    for (const float light : {pixel.x, pixel.y, pixel.z}) bytes.push_back(to_display(light));

  std::ofstream file(path, std::ios::binary);
  if (file) {
    if (stbi_write_png_to_func(append, &file, width, height, channels, bytes.data(), channels * width) == 0)
      throw std::runtime_error("cannot write " + path + ": out of memory");
    file.close();
  }
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace tracer
