// SPIR-V's image instructions.
#pragma once

#include "compiler/targets/vulkan/interface.hpp"

namespace weft::compiler {

/// Writes a `sample_texture`, `load_texel` or `store_texel` builtin, and returns the id of its result, or 0.
Assembler::Id write_texture_access(const CallInst& access, Assembler& out, ShaderInterface& interface,
                                   function_ref<Assembler::Id(const Value*)> value);

}  // namespace weft::compiler
