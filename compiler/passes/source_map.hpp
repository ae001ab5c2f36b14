// Says where in the user's source an instruction of a kernel came from.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

class SourceMap {
 public:
  explicit SourceMap(const Module& host);

  /// The innermost place in the user's own code, past the frames of Weft and of system headers.
  /// Null where there are no source lines.
  const DILocation* user_location(const DILocation* location) const;

  /// Whether a function, or a copy of it, is in that code.
  bool is_users(const Function& function) const;

  /// A line for each call that leads there, innermost first.
  std::string call_chain(const DILocation* location) const;

  /// "blur<3>(float*, int)", or "lambda at main.cpp:12".
  std::string name_of(const Function& function) const;

  /// "main.cpp:12"
  static std::string position(const DILocation& location);

 private:
  std::string name_of(const DISubprogram* subprogram, StringRef symbol) const;

  /// Line tables alone give a function neither its scope nor its symbol.
  DenseMap<const DISubprogram*, StringRef> symbols_;
};

/// Whether it is compiled with -g, and does not merely keep its lines for messages.
bool has_debug_information(const Module& host);

/// Whether a symbol belongs to `weft::detail`.
bool is_weft_internal(StringRef symbol);
/// Whether it is part of <weft/algorithms.hpp>, and so internal but no wrapper of a user's kernel.
bool is_standard_kernel(StringRef symbol);

}  // namespace weft::compiler
