// Clang's type tests, which tell the class that each virtual call is made through. Clang emits them for link-time
// optimisation, and the plugin asks for them in every file.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// What the plugin has switched on that the user had not. It is set before Clang generates code.
struct BorrowedOptions {
  bool type_tests = false, type_metadata = false;
};
BorrowedOptions& borrowed_options();

bool is_type_test(const Value& value);

/// Rewrites each `llvm.type.checked.load` of a kernel's function as a type test and a plain load. Clang emits those for
/// -fvirtual-function-elimination and -fsanitize=cfi.
void expand_checked_loads(Function& function);

/// Makes each type test of a kernel's function true.
void drop_type_tests(Function& function);

/// Removes from the host's module what only the plugin asked for. Returns whether the module changed.
bool strip_type_tests(Module& host);

}  // namespace weft::compiler
