// A version of a kernel for the launches whose buffers do not overlap, as if its pointers were `__restrict__`.
#pragma once

#include "compiler/pipeline/pass.hpp"

namespace weft::compiler {

/// If a load could pass a store to another of the kernel's buffers, puts a version first in which it may. That version
/// lists the buffers that it writes in `Variant::exclusive_resources`, and the runtime checks them at each launch.
/// The same version has the `aligned_resources`, if any are worth it.
///
///   before:  store float %x, ptr %to            after:  store float %x, ptr %to, !alias.scope !0, !noalias !1
///            %y = load float, ptr %from                 %y = load float, ptr %from, !invariant.load, !alias.scope !1,
///            ...
Versions version_by_aliasing(std::unique_ptr<Module> module);

}  // namespace weft::compiler
