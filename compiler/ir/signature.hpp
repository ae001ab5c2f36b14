// What a mangled name says about a function.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct Signature {
  /// A name that is not mangled is all `name`.
  explicit Signature(StringRef symbol);

  /// Returns the C++ type of a call's argument, such as "char const*", or "" if that is not known.
  StringRef type_of_argument(const CallBase& call, unsigned index) const;

  std::string scope, name;  ///< as "std::ostream" and "operator<<"; the name has no template arguments
  SmallVector<std::string> parameters;
  bool is_constructor = false, is_destructor = false, is_const = false;
};

}  // namespace weft::compiler
