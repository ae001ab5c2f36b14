// Tells the IR pass in which of a file's functions contraction is limited, since another file's kernel may call any.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace clang {
class Sema;
}  // namespace clang

namespace weft::frontend {

/// Starts a comment in the module's assembly, which lists functions by `body_key`, in hexadecimal. An empty list stands
/// for all functions.
inline constexpr llvm::StringLiteral contraction_comment = "/* weft.uncontracted:";

/// Adds that comment, if the file's flags or pragmas limit contraction. An annotation would come too late for the
/// functions whose code Clang has already generated.
void note_file_contraction(clang::Sema& sema);

}  // namespace weft::frontend
