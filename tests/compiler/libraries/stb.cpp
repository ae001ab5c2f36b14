// stb's noise, formatting, texture compression and rectangle packing.
// REQUIRES: full, stb
// RUN: weft++ --weft-targets=%one_cpu,check,vulkan,opencl -I%inputs %s -o %t && %t
#include "libraries.hpp"

#define STB_DXT_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_dxt.h>
#include <stb/stb_perlin.h>
#include <stb/stb_rect_pack.h>
#include <stb/stb_sprintf.h>

#include <array>
#include <cstdint>

using library_test::compare;
using weft::test::between;

int main() {
  const between place(-20.F, 20.F);
  compare(
      "stb_perlin", {.within = {.absolute = 1e-4}},
      [](float x, float y, float z) {
        return std::array{stb_perlin_noise3(x, y, z, 0, 0, 16), stb_perlin_ridge_noise3(x, y, z, 2, 0.5F, 1, 4)};
      },
      place, place, place);

  compare(
      "stb_sprintf", {.count = 200},
      [](int whole, double real) {
        std::array<char, 96> text{};
        // The library reads strings in whole words, and `check` would report a read past the end of a literal.
        alignas(4) static constexpr char format[32] = "%'d %#x [%-6s] %.4f %e", parities[2][8] = {"even", "odd"};
        stbsp_snprintf(text.data(), text.size(), format, whole, whole, parities[whole & 1], real, real);
        return text;
      },
      between(-9'999'999, 9'999'999), between(-1e6, 1e6));

  compare("stb_dxt", {.count = 200}, [](std::uint32_t seed) {
    std::array<unsigned char, 64> pixels;
    for (std::uint32_t i = 0; i < pixels.size(); ++i) pixels[i] = (seed >> i % 4 * 8 & 127) + i / 4 * (i % 4 + 5);
    std::array<unsigned char, 16> block{};
    stb_compress_dxt_block(block.data(), pixels.data(), 1, STB_DXT_HIGHQUAL);
    return block;
  });

  compare("stb_rect_pack", {.count = 64}, [](std::uint32_t seed) {
    std::array<stbrp_rect, 12> boxes{};
    for (int i = 0; i < 12; ++i) boxes[i] = {i, 3 + static_cast<int>(seed >> 2 * i & 15), 4 + i * 5 % 12, 0, 0, 0};
    std::array<stbrp_node, 48> nodes;
    stbrp_context context;
    stbrp_init_target(&context, 48, 48, nodes.data(), nodes.size());
    stbrp_pack_rects(&context, boxes.data(), boxes.size());
    std::array<int, 12> places;
    for (int i = 0; i < 12; ++i) places[i] = boxes[i].was_packed != 0 ? boxes[i].y * 48 + boxes[i].x : -1;
    return places;
  });
  return library_test::status;
}
