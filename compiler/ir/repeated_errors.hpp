// Reports a cause once, however many kernels of a file meet it.
#pragma once

#include "compiler/ir/diagnostics.hpp"

#include <tuple>

namespace weft::compiler {

class RepeatedErrors {
 public:
  /// Returns the diagnostics without each error that an earlier call has seen at the same line. One that has no line is
  /// about its own launch, and always stays.
  Diagnostics remove_from(Diagnostics diagnostics) {
    std::erase_if(diagnostics.errors, [&](const Diagnostic& error) {
      return error.line != 0 && !seen_.emplace(error.file, error.line, error.message).second;
    });
    return diagnostics;
  }

 private:
  std::set<std::tuple<std::string, unsigned, std::string>> seen_;
};

}  // namespace weft::compiler
