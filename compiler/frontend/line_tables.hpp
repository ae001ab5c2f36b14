// Gives imported functions debug information of their own, which has source lines and nothing else.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The host's debug information reaches its whole file. A kernel that shared it would be slow to save, and its bytes
/// would change with every edit.
class LineTables {
 public:
  explicit LineTables(LLVMContext& context);

  /// Expects a function that still has the host's debug locations and its host symbol.
  void convert(Function& function);

 private:
  DISubprogram* convert(const DISubprogram& original, StringRef symbol);
  DILocation* convert(const DILocation* original);

  LLVMContext& context_;
  DICompileUnit* unit_;
  DenseMap<const DISubprogram*, DISubprogram*> subprograms_;
};

}  // namespace weft::compiler
