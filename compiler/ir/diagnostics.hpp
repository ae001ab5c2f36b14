// Errors and remarks about a user's kernel.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// A problem at an instruction. It is valid only while the instruction's context lives.
struct Violation {
  std::string message;
  const DILocation* location;          ///< may be null
  Instruction* instruction = nullptr;  ///< null if the problem is with the whole kernel
  std::string missing_symbol = {};     ///< set if the problem is a definition that only the link step can find
};

/// A problem as the user is to see it, which outlives the IR.
struct Diagnostic {
  std::string message;
  // The innermost place in the user's own code. The line is 0 if that is not known.
  std::string file = {}, directory = {};
  unsigned line = 0, column = 0;
  std::string calls = {};           ///< a line of text for each call that leads there
  std::string missing_symbol = {};  ///< as in `Violation`

  static Diagnostic of(const Violation& violation);

  void fields(auto& visit) {
    visit("message", message);
    visit("file", file);
    visit("directory", directory);
    visit("line", line);
    visit("column", column);
    visit("calls", calls);
    visit("missing_symbol", missing_symbol);
  }
};

struct Diagnostics {
  void error(const Twine& message, const DILocation* location = nullptr) {
    errors.push_back(Diagnostic::of({message.str(), location}));
  }
  /// Records an optimisation remark, if the user asked for remarks.
  void remark(const Twine& message, const DILocation* location) {
    if (wants_remarks) remarks.push_back(Diagnostic::of({message.str(), location}));
  }

  bool wants_remarks = false;
  std::vector<Diagnostic> errors = {}, remarks = {};
};

/// Makes `context` drop LLVM's own remarks and warnings, and add its errors to `errors`.
void collect_llvm_errors(LLVMContext& context, std::vector<Diagnostic>& errors);

}  // namespace weft::compiler
