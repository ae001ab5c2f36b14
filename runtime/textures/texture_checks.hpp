// What a launch does with the textures among its arguments.
#pragma once

#include "runtime/launch/kernel.hpp"

namespace weft::runtime {

/// Throws if the kernel may store to a level that it also samples. Texture units would give old or new texels at
/// random.
void check_textures(const LoadedKernel& loaded, const std::byte* arguments);

/// Whether the kernel may store to a texture that a copy of its buffers does not include.
bool stores_in_texture_units(const LoadedKernel& loaded, const std::byte* arguments);

}  // namespace weft::runtime
