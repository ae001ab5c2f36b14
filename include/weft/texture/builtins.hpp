// The builtins that reach a device's texture units. <weft/kernel/builtins.hpp> has the rules for builtins.
//
// `memory` and `native` are those of an `abi::texture_handle`, and `type` is a constant `texture_type`. A builtin that
// returns four words writes them to its last argument.
#pragma once

#include <weft/contract/texture.hpp>
#include <weft/kernel/builtins.hpp>

namespace weft::detail::builtin {

/// Whether this variant of the kernel has texture units for sampling, or with `to_store` for loads and stores.
inline bool has_texture_units(bool /*to_store*/) { kernel_only("a texture's load, store or sample"); }
/// Whether a device with texture units also keeps some textures in software.
inline bool has_software_textures() { kernel_only("a texture's load, store or sample"); }

/// Returns each channel as a `float` or as an integer of 32 bits. `level` is 0 unless the constant `has_level` is set.
inline void sample_texture(const void* /*memory*/, std::uint64_t /*native*/, std::uint32_t /*type*/, float /*x*/,
                           float /*y*/, float /*z*/, std::uint32_t /*layer*/, bool /*has_level*/, float /*level*/,
                           std::uint32_t* /*channels*/) {
  kernel_only("a texture's sample");
}
/// Returns the bits of a texel, which must exist, as memory would hold them.
inline void load_texel(const void* /*memory*/, std::uint64_t /*native*/, std::uint32_t /*type*/, std::uint32_t /*x*/,
                       std::uint32_t /*y*/, std::uint32_t /*z*/, std::uint32_t* /*words*/) {
  kernel_only("a texture's load");
}
/// Stores the bits of a texel, which must exist.
inline void store_texel(void* /*memory*/, std::uint64_t /*native*/, std::uint32_t /*type*/, std::uint32_t /*x*/,
                        std::uint32_t /*y*/, std::uint32_t /*z*/, std::uint32_t /*word0*/, std::uint32_t /*word1*/,
                        std::uint32_t /*word2*/, std::uint32_t /*word3*/) {
  kernel_only("a texture's store");
}

}  // namespace weft::detail::builtin
