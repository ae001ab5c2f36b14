// Finds the functions in which the user has limited the fusing of multiplies and adds. Their IR does not show it.
#pragma once

#include <string>

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace weft::frontend {

class ContractionPragmas {
 public:
  /// Notes the function if any of its body is under such a pragma.
  void inspect(clang::FunctionDecl& function);
  /// Lists the noted functions on the entry, and the entry itself if the file's flags forbid all fusing.
  void annotate(clang::FunctionDecl& entry) const;

 private:
  std::string keys_;
};

}  // namespace weft::frontend
