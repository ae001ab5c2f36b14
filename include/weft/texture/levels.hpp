// Fills a texture's mip levels.
#pragma once

#include <weft/texture/texture.hpp>

namespace weft {

/// Computes each mip level from the one before it, with a linear filter. The texture must be `writable`, and its texels
/// must not be integers. The call does not wait.
template <class Texel, std::size_t Rank, layered Layered>
void generate_levels(const queue& q, texture<Texel, Rank, Layered>& image) {
  static_assert(!detail::texel_codec<Texel>::format.is_integer(), "weft: integer texels cannot be blended into levels");
  for (std::uint32_t level = 1; level < image.levels(); ++level) {
    const auto from = image.sampled({}, level - 1);
    const auto to = image.writable(level);
    const auto sides = 1.0F / vec<std::uint32_t, 3>{to.width(), to.height(), to.depth()}.template cast<float>();
    const std::size_t outermost = to.depth() * to.layers();
    q.for_each({outermost, to.height(), to.width()}, [from, to, sides](std::size_t z, std::size_t y, std::size_t x) {
      const auto [u, v, w] = (vec<std::size_t, 3>{x, y, z}.cast<std::uint32_t>().cast<float>() + 0.5F) * sides;
      if constexpr (Rank == 3) {
        to.store({x, y, z}, from.sample({u, v, w}));
      } else if constexpr (Rank == 2 && Layered == layered::yes) {
        to.store({x, y, z}, from.sample({u, v}, z));
      } else if constexpr (Rank == 2) {
        to.store({x, y}, from.sample({u, v}));
      } else if constexpr (Layered == layered::yes) {
        to.store({x, z}, from.sample(u, z));
      } else {
        to.store(x, from.sample(u));
      }
    });
  }
}

}  // namespace weft
