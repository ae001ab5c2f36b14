// Textures on an API that has no handles for them, where each must be a parameter of the kernel.
#pragma once

#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/profile.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Returns the offsets of the handles in the arguments that a texture access may use.
SmallVector<std::uint32_t> possible_slots(CallInst& access, const PointsTo& points_to, const KernelInfo& info);

/// Returns whether the access is to the texture whose handle is at `slot`.
Value* is_texture_at(IRBuilderBase& builder, const CallInst& access, Value* arguments, std::uint32_t slot);

/// Without `has_texture_handles`, makes each texture access name the slot in the arguments that holds its texture.
///
///   before:  %v = sample_texture(ptr %memory, i64 %native, ...)        ; from the slot at 0, or from that at 40
///   after:   %v = %native is the one at 0 ? sample_texture(ptr null, i64 0, ...) : sample_texture(ptr null, i64 40,
///   ...)
///
/// An earlier pass must fail a thread whose texture is in none of its `possible_slots`.
void bind_textures(Function& entry, const Profile& profile, const KernelInfo& info, const image::Variant& variant);

}  // namespace weft::compiler
