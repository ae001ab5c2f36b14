// Finds the functions in which the user has limited the fusing of multiplies and adds. Their IR does not show it.
#pragma once

#include <string>

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace weft::frontend {

class ContractionPragmas {
 public:
  /// Records the function if any of its body is under a pragma that restricts floating-point contraction.
  void inspect(clang::FunctionDecl& function);
  /// Annotates the entry with the recorded functions, or with the entry itself if the file's flags forbid all
  /// contraction.
  void annotate(clang::FunctionDecl& entry) const;
  /// The `body_key` of each recorded function.
  const std::string& keys() const { return keys_; }

 private:
  std::string keys_;
};

}  // namespace weft::frontend
