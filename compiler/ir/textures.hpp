// The builtins that sample, load and store through a device's texture units.
#pragma once

#include "compiler/ir/builtins.hpp"

#include <weft/contract/texture.hpp>

#include <bit>

namespace weft::compiler {

using weft::detail::channel_kind, weft::detail::texture_shape, weft::detail::texture_type;

/// The operands of `sample_texture`, `load_texel` and `store_texel`.
namespace texture_operand {
/// The texture's buffer, which makes it a resource. It is null once the target has no more use for it.
inline constexpr unsigned memory = 0;
/// The driver's handle. After `bind_textures` it is the constant offset of the texture's slot.
inline constexpr unsigned native = 1;
inline constexpr unsigned type = 2, x = 3, y = 4, z = 5;
/// Only a sample has these.
inline constexpr unsigned layer = 6, has_level = 7, level = 8;
/// Only a store has this operand, and three more words after it.
inline constexpr unsigned first_word = 6;
}  // namespace texture_operand

/// Whether the value loads or stores a texel, which other threads of the launch may do too.
inline bool is_texel_access(const Value& value) {
  return is_contained({Builtin::load_texel, Builtin::store_texel}, builtin_of(value));
}

inline bool is_texture_access(const Value& value) {
  return builtin_of(value) == Builtin::sample_texture || is_texel_access(value);
}

inline SmallVector<CallInst*> texture_accesses(Function& function) {
  SmallVector<CallInst*> calls = all<CallInst>(function);
  erase_if(calls, [](const CallInst* call) { return !is_texture_access(*call); });
  return calls;
}

inline texture_type texture_type_of(const CallInst& access) {
  return std::bit_cast<texture_type>(static_cast<std::uint32_t>(constant_argument(access, texture_operand::type)));
}

}  // namespace weft::compiler
