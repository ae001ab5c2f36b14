// The workarounds that are part of the OpenCL C text. The preprocessor applies each only for the driver that needs it.
#pragma once

#include "compiler/emit/c_family/prelude.hpp"

namespace weft::compiler {

/// A loop condition that PoCL cannot prove uniform. PoCL adds barriers to a loop that it believes to be uniform, and is
/// sometimes wrong about that.
inline constexpr Definition true_macro{R"(#ifdef WEFT_LOCKSTEP
#define weft_true (get_local_id(0) < get_local_size(0))
#else
#define weft_true true
#endif
)"};

/// A loop that may seem to end through `weft_true` would keep its results from the time before. Those then live across
/// barriers, where PoCL 3.1 takes a choice among constants to be the same for all threads.
inline constexpr Definition forget_macro{R"(#ifdef WEFT_LOCKSTEP
#define weft_forget(variable) variable = 0
#else
#define weft_forget(variable)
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

/// Disables `restrict` for NVIDIA's compiler. Once it has merged a load from a mutable buffer with one through a
/// `restrict` pointer, it treats both as invariant.
inline constexpr StringLiteral no_restrict_macro = "#ifdef __NV_CL_C_VERSION\n#define restrict\n#endif\n";

/// These enclose a helper that must stay a call, since PoCL takes minutes over hundreds of copies of it. PoCL inlines
/// whatever asks about its thread, which a helper does only in workarounds that such a one does not need there.
inline constexpr StringLiteral kept_helper_start = R"(#ifdef WEFT_LOCKSTEP
#define get_global_offset(axis) 0
#define get_local_id(axis) 0
#define get_local_size(axis) 1
#endif
__attribute__((noinline)) )";
inline constexpr StringLiteral kept_helper_end = R"(#ifdef WEFT_LOCKSTEP
#undef get_global_offset
#undef get_local_id
#undef get_local_size
#endif
)";

/// Only the device library's software for long double is cold and returns a vector.
inline bool is_long_double_software(const Function& function) {
  return function.hasFnAttribute(Attribute::Cold) && function.getReturnType()->isVectorTy();
}

/// Whether the kernel loads from a buffer that may change, and so needs `no_restrict_macro`.
bool loads_changing_buffer(Module& module);

}  // namespace weft::compiler
