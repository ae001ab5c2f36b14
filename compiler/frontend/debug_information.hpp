// Gives imported functions debug information of their own. The host's reaches its whole file, so a kernel that shared
// it would be slow to save, and its bytes would change with every edit.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Converts a function's debug information to line tables only.
class LineTables {
 public:
  explicit LineTables(LLVMContext& context);

  /// Replaces the function's debug information with line tables. It must still have the host's debug locations and its
  /// host symbol.
  void convert(Function& function);

  /// Takes the text of a `system_headers_annotation`, and marks the functions of those files from now on.
  void set_system_headers(StringRef paths) { system_headers_ = paths; }

 private:
  DISubprogram* convert(const DISubprogram& original, StringRef symbol);
  DILocation* convert(const DILocation* original);

  LLVMContext& context_;
  DICompileUnit* unit_;
  StringRef system_headers_;
  DenseMap<const DISubprogram*, DISubprogram*> subprograms_;
};

/// Keeps what a debugger needs of the functions themselves: their variables, and those variables' types.
class FullDebugInformation {
 public:
  explicit FullDebugInformation(Module& host);

  /// Replaces the host's debug information in the function with a copy that does not reach the rest of the file.
  void convert(Function& function);

 private:
  ValueToValueMapTy copies_;
};

}  // namespace weft::compiler
