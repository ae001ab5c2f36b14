// Saving the picture.
#pragma once

#include "vec3.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace tracer {

/// Tone-maps rows of linear light, top row first, into a PNG. Throws if the file cannot be written.
void write_png(const std::string& path, std::span<const Vec3> pixels, std::uint32_t width, std::uint32_t height);

}  // namespace tracer
