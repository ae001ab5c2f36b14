// The error for a texture that is too large.
#pragma once

#include "runtime/core/message.hpp"

#include <weft/contract/texture.hpp>

#include <algorithm>
#include <functional>

namespace weft::runtime::backend {

/// Returns text such as "640 x 480 texels".
inline std::string to_text(detail::abi::texture_size size, detail::texture_shape shape) {
  const auto [width, height, third] = size.along;
  return concat(width, " x ", height, shape == detail::texture_shape::volume ? concat(" x ", third) : "", " texels",
                shape == detail::texture_shape::layers ? concat(" in ", third, " layers") : "");
}

inline bool fits(detail::abi::texture_size size, detail::abi::texture_size limit) {
  return std::ranges::equal(size.along, limit.along, std::less_equal());
}

inline void check_texture_size(const detail::abi::texture_description& described, detail::abi::texture_size limit,
                               std::string_view device) {
  if (!fits(described.size, limit))
    fail(errc::invalid_argument, "cannot create a texture of ", to_text(described.size, described.type.shape),
         ": the limit on ", device, " is ", to_text(limit, described.type.shape));
}

}  // namespace weft::runtime::backend
