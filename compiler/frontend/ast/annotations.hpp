// How the front end tells the pass what IR does not show. It annotates the parameter of an instance of
// `weft::detail::entry`, and Clang turns each annotation into a call of `llvm.var.annotation`.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Path.h>

#include <string>

namespace weft::frontend {

/// Followed by an encoded `image::Kernel` that has nothing but its `ranges`.
inline constexpr llvm::StringLiteral ranges_annotation = "weft.ranges:";

/// Followed by the `body_key` of each function in which the user has limited the fusing of multiplies and adds.
inline constexpr llvm::StringLiteral contraction_annotation = "weft.uncontracted:";

/// Names a function by where its body starts, since a lambda gets its symbol only as code is generated. Those that
/// are marked `nodebug` have no place, and share one key.
inline std::string body_key(llvm::StringRef file = "", unsigned line = 0) {
  return "/" + llvm::sys::path::filename(file).str() + ":" + std::to_string(line) + "/";
}

}  // namespace weft::frontend
