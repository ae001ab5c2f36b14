#include "runtime/textures/texture_checks.hpp"

#include "runtime/core/device.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime {
namespace {

struct TextureArgument {
  std::uint32_t offset;
  Address texture;
  detail::abi::texture_handle handle;
  bool is_in_use;
};

/// Only a `texture_handle` has the address of a texture's buffer, so a slot that holds one starts a handle.
std::vector<TextureArgument> textures_among(const LoadedKernel& loaded, const std::byte* arguments) {
  std::vector<TextureArgument> found;
  for (const image::Resource& slot : loaded.variant.resources) {
    detail::abi::texture_handle handle{};
    if (slot.offset + sizeof handle > loaded.kernel.given_bytes) break;
    std::memcpy(&handle, arguments + slot.offset, sizeof handle);
    if (const std::optional<TextureTable::Entry> entry = loaded.device.textures().find(address_of(handle.memory)))
      found.push_back({slot.offset, entry->start, handle, slot.in_use(arguments)});
  }
  return found;
}

}  // namespace

void check_textures(const LoadedKernel& loaded, const std::byte* arguments) {
  std::vector<TextureArgument> textures = textures_among(loaded, arguments);
  std::erase_if(textures, [](const TextureArgument& each) { return !each.is_in_use; });
  for (const TextureArgument& stored : textures) {
    if (!stored.handle.use.is_writable) continue;
    const int level = stored.handle.use.first_level;
    for (const TextureArgument& read : textures) {
      const detail::abi::texture_use& use = read.handle.use;
      if (read.texture == stored.texture && !use.is_writable && use.first_level <= level &&
          level < use.first_level + use.levels)
        fail(errc::invalid_argument, "cannot launch ", loaded.kernel.name, ": it uses level ", level,
             " of one texture both through writable(), at byte ", stored.offset,
             " of its arguments, and through sampled() or view(), at byte ", read.offset,
             "; load through the writable handle, or store to another level or texture");
    }
  }
}

bool stores_in_texture_units(const LoadedKernel& loaded, const std::byte* arguments) {
  return std::ranges::any_of(textures_among(loaded, arguments), [](const TextureArgument& each) {
    return each.handle.use.is_writable && each.handle.native != 0;
  });
}

}  // namespace weft::runtime
