// Calls the functions through which WGSL reaches buffers. contract/programs/webgpu.hpp describes them.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/programs/webgpu.hpp"

namespace weft::compiler {

/// Replaces each access to a buffer or to the constants with a native call, and lists the slots in `program`. Accesses
/// must be of whole words. A ballot also becomes a native call, which returns two words.
///
///   before:  %v = load float, ptr (@binding + i64 %offset)
///   after:   %v = bitcast (load_0(trunc %offset to i32)) to float
void call_accessors(Module& module, image::WebGpuProgram& program);

/// Turns the signed minima and maxima in shared memory into compare-exchange loops, since its words are unsigned.
void emulate_signed_extremes(Function& entry);

}  // namespace weft::compiler
