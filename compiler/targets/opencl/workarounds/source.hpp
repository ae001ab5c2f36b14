// The workarounds that are part of the OpenCL C text. The preprocessor applies each only for the driver that needs it.
#pragma once

#include "compiler/emit/c_family/prelude.hpp"

namespace weft::compiler {

/// PoCL adds barriers to a loop that it takes to be the same for all threads, and is sometimes wrong about that.
inline constexpr Definition true_macro{R"(#ifdef WEFT_LOCKSTEP
#define weft_true (get_local_id(0) < get_local_size(0))
#else
#define weft_true true
#endif
)"};

/// PoCL gives each thread its own copy of a variable that all threads set before they read it, unless its address
/// varies.
inline constexpr Definition shared_macro{R"(#ifdef WEFT_LOCKSTEP
#define weft_shared(start) (start + get_global_offset(0))
#else
#define weft_shared(start) start
#endif
)"};

/// Once NVIDIA's compiler has merged a load from a buffer that may change with one through a `restrict` pointer, it
/// takes both for unchanging.
inline constexpr StringLiteral no_restrict_macro = "#ifdef __NV_CL_C_VERSION\n#define restrict\n#endif\n";

/// Whether the kernel loads from a buffer that may change, and so needs `no_restrict_macro`.
bool loads_changing_buffer(Module& module);

}  // namespace weft::compiler
