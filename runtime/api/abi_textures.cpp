// The entry points for textures.
#include "runtime/api/entry_points.hpp"
#include "runtime/textures/texture.hpp"

#include <weft/contract/texture.hpp>

namespace weft::detail::abi {
namespace {

runtime::Texture& texture_of(texture* handle) { return *reinterpret_cast<runtime::Texture*>(handle); }

}  // namespace

status create_texture(queue* handle, const texture_description* described, texture** created) noexcept {
  return on_queue(handle, [&](runtime::Queue& q) {
    *created = reinterpret_cast<texture*>(std::make_unique<runtime::Texture>(q, *described).release());
  });
}

void destroy(texture* handle) noexcept {
  if (!forked) delete &texture_of(handle);
}

status use_texture(texture* handle, const texture_use* use, texture_handle* found) noexcept {
  return may_block([&] { *found = texture_of(handle).handle_for(*use); });
}

status copy_texels(queue* handle, texture* image, std::uint32_t level, const texture_size* origin, const box* texels,
                   bool is_to_texture) noexcept {
  return on_queue(handle,
                  [&](runtime::Queue& q) { texture_of(image).copy(q, level, *origin, *texels, is_to_texture); });
}

}  // namespace weft::detail::abi
