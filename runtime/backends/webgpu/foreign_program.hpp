// A WGSL kernel that Weft did not compile.
#pragma once

#include "runtime/backends/webgpu/program.hpp"

namespace weft::runtime::webgpu {

/// Throws if the shader is invalid or does not fit the kernel's parameters.
std::unique_ptr<Launchable> make_foreign_program(Context& context, const image::Kernel& kernel,
                                                 const image::Variant& variant);

}  // namespace weft::runtime::webgpu
