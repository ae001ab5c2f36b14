#include "png.hpp"

#include "display.hpp"

#include <png.h>

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace tracer {
void write_png(const std::string& path, std::span<const Vec3> pixels, std::uint32_t width, std::uint32_t height) {
  constexpr int channels = 3;
  std::vector<std::uint8_t> bytes;
  bytes.reserve(channels * pixels.size());
  for (const Vec3& pixel : pixels)
    for (const float light : {pixel.x, pixel.y, pixel.z}) bytes.push_back(to_display(light));

  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string encoded(size, '\0');
  if (png_image_write_to_memory(&image, encoded.data(), &size, 0, bytes.data(), 0, nullptr) == 0)
    throw std::runtime_error("cannot write " + path + ": " + image.message);
  encoded.resize(size);

  std::ofstream file(path, std::ios::binary);
  if (file << encoded) file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace tracer
