// The command line.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace tracer {

inline constexpr const char* usage = R"(usage: path_tracer [options]
  --size=WxH     the picture's size in pixels (default 800x450)
  --samples=N    paths for each pixel (default 40 on the processor, 4096 on a GPU)
  --output=FILE  the PNG to write (default path_tracer.png)
WEFT_DEVICE picks the device, and `weft devices` lists them.
)";

struct Options {
  std::uint32_t width = 800, height = 450;
  std::optional<std::uint32_t> samples;
  std::string output = "path_tracer.png";
  bool help = false;
};

/// Throws `std::invalid_argument`, naming the argument that is wrong.
Options parse_options(std::span<char* const> arguments);

}  // namespace tracer
