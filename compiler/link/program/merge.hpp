// Joins the saved IR of several files into the one host module that the front end expects.
#pragma once

#include "compiler/link/program/program.hpp"

namespace weft::compiler {

/// Metadata on what had internal linkage in its own file. It holds the `symbol_of_local`.
inline constexpr StringLiteral local_symbol_metadata = "weft.local_symbol";

/// Adds to `host`, the module of `file`, what `entries` reach in other files. Each symbol gets the definition that the
/// linker picks, or none if that one has no IR. Only an inline function or template keeps the definition of the file
/// that uses it, as it does when the host's optimiser inlines it.
///
/// If anything that they reach calls through a pointer, this also adds every function and vtable whose address the
/// program takes. Variables with internal linkage become external, since the code that writes them may be absent.
Error merge_program(Module& host, SavedFile& file, ArrayRef<Function*> entries, const Program& program);

}  // namespace weft::compiler
