// Says where in the user's source an instruction of a kernel came from. It relies on each function's debug information
// having its symbol as the linkage name, which the front end ensures.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Whether a scope is in the user's own code, and not in Weft's or a system header. `symbol` is the mangled name of the
/// scope's function.
bool is_user_code(const DIScope& place, StringRef symbol);

/// The innermost place in the user's own code, past the frames of Weft and of system headers. Null if there is none.
const DILocation* user_location(const DILocation* location);

/// A line of text for each call that leads to the location, innermost first.
std::string call_chain(const DILocation* location);

/// Returns a function's name for messages, such as "blur<3>(float*, int)" or "lambda at main.cpp:12". `subprogram` may
/// be null.
std::string readable_name(const DISubprogram* subprogram, StringRef symbol);

/// Formats a location as in "main.cpp:12".
std::string file_and_line(const DILocation& location);

/// Whether a symbol belongs to `weft::detail`.
bool is_weft_internal(StringRef symbol);
/// Whether a symbol belongs to <weft/algorithms.hpp>. Such a function is internal, but does not wrap a user's kernel.
bool is_standard_kernel(StringRef symbol);

}  // namespace weft::compiler
