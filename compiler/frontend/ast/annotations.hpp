// Annotations through which the AST consumer tells the IR pass what IR does not show. Most go on the parameter of an
// instance of `weft::detail::entry` or of a probe, and Clang turns each into a call of `llvm.var.annotation`.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Path.h>

#include <string>

namespace weft::frontend {

/// The prefix of the annotation that lists a kernel's spans and views. An encoded `image::Kernel` follows it, with only
/// `ranges` filled in.
inline constexpr llvm::StringLiteral ranges_annotation = "weft.ranges:";

/// The prefix of the annotation that lists, by `body_key`, the functions in which the user has restricted
/// floating-point contraction.
inline constexpr llvm::StringLiteral contraction_annotation = "weft.uncontracted:";

/// The annotation of a variable that is const, has no mutable member, and is initialised at run time. Clang lists it in
/// `llvm.global.annotations`.
inline constexpr llvm::StringLiteral const_annotation = "weft.const";

/// The prefix of the annotation of an instance of `weft::detail::copy_probe` or `destroy_probe`. Three lines follow:
/// the file and the line number for an error, and the start of its message.
inline constexpr llvm::StringLiteral probe_annotation = "weft.probe:";

/// Identifies a function by where its body starts, since a lambda gets its symbol only during code generation. All
/// `nodebug` functions have no location, and share one key.
inline std::string body_key(llvm::StringRef file = "", unsigned line = 0) {
  return "/" + llvm::sys::path::filename(file).str() + ":" + std::to_string(line) + "/";
}

}  // namespace weft::frontend
