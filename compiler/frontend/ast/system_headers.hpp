// Notes which of the functions that kernels reach are in system headers, since IR does not say so.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <set>
#include <string>

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace weft::frontend {

/// The prefix of the annotation that lists the system headers, such as those of an -isystem folder. Each path is on a
/// line of its own.
inline constexpr llvm::StringLiteral system_headers_annotation = "weft.system_headers:";

class SystemHeaders {
 public:
  void inspect(const clang::FunctionDecl& function);
  /// Adds the annotation to an instance of `weft::detail::entry`.
  void annotate(clang::FunctionDecl& entry) const;

 private:
  std::set<std::string> paths_;
};

}  // namespace weft::frontend
