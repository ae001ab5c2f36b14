// Textures on an API that has no handles for them, where each must be a parameter of the kernel.
#pragma once

#include "compiler/ir/profile.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Without `has_texture_handles`, makes each texture access name the slot in the arguments that holds its texture.
///
///   before:  %v = sample_texture(ptr %memory, i64 %native, ...)        ; from the slot at 0, or from that at 40
///   after:   %v = %native is the one at 0 ? sample_texture(ptr null, i64 0, ...) : sample_texture(ptr null, i64 40,
///   ...)
///
/// A texture that came out of a buffer has no slot. Its software path needs `stored_pointers`, so the kernel never
/// runs.
void bind_textures(Function& entry, const Profile& profile, const KernelInfo& info, const image::Variant& variant);

}  // namespace weft::compiler
