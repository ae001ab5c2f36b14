// Lowers `weft::assembly`, which gives a kernel access to a target's own instructions.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/contract/target.hpp>

namespace weft::compiler {

/// Turns each `assembly` builtin into LLVM's inline assembly, or into a refusal if it is malformed.
/// Clang checks the constraints of `asm` against the host, which is why they arrive as strings.
///
///   before:  call void @weft.assembly(cuda, "neg.f32 %0, %1;", "=f,f", ..., ptr %y, ptr %x)
///   after:   %in = load float, ptr %x
///            %out = call float asm sideeffect "neg.f32 $0, $1;", "=f,f"(float %in)
///            store float %out, ptr %y
void lower_assembly(Function& entry);

}  // namespace weft::compiler
