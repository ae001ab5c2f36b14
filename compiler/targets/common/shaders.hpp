// What the pipelines of Vulkan and WebGPU have in common.
#pragma once

#include "compiler/pipeline/pass.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Computes the three local ids from the flat index, since the shader's workgroup is one-dimensional.
void unflatten_local_ids(Function& entry, const image::Variant& variant);

/// Calls the language's own functions where approximation is allowed.
void use_shader_approximations(Function& function);

/// Unrolls long loops in part. Shader compilers, unlike C compilers, unroll only what they can unroll whole.
Pipeline partial_unrolling();

/// Makes quotients, square roots and `fma` round correctly where the variant's features do not.
Pipeline exact_rounding();

}  // namespace weft::compiler
