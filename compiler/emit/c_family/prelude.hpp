// What must stand in front of a kernel's printed code. The printer notes each piece as it uses it.
#pragma once

#include "compiler/llvm.hpp"

#include <llvm/ADT/StringSet.h>

namespace weft::compiler {

/// A macro, type or function that printed code may use.
struct Definition {
  StringLiteral text;
  const Definition* needs = nullptr;
  StringLiteral aliased_type = "";  ///< the type whose `any_` alias it uses, if any
};

class Prelude {
 public:
  /// Returns `any_<type>`: an alias of the type, through which memory may overlap any other.
  std::string alias(StringRef type);

  void use(const Definition& definition);
  bool uses(const Definition& definition) const { return used_.contains(&definition); }

  /// Prints the type aliases, and then those of the `definitions` that are used.
  std::string print(ArrayRef<const Definition*> definitions) const;

 private:
  StringSet<> aliased_;
  SmallPtrSet<const Definition*, 8> used_;
};

}  // namespace weft::compiler
