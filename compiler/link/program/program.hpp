// The symbols of a whole link, and the definition that the linker picks for each.
#pragma once

#include "compiler/link/program/linked_object.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

namespace weft::compiler {

/// All names here are those of object files, as `linker_name` gives them.
class Program {
 public:
  struct Definition {
    LinkedObject* object;
    Strength strength;
    std::uint64_t bytes;
  };

  /// `options` are those of `link_protocol::options_file`.
  Program(MutableArrayRef<LinkedObject> objects, ArrayRef<StringRef> options);

  MutableArrayRef<LinkedObject> objects() const { return objects_; }
  /// The linker's choice comes first.
  ArrayRef<Definition> definitions(StringRef symbol) const;
  /// Whether an object defines the symbol, and not only a shared library.
  bool defines(StringRef symbol) const;
  bool uses(StringRef symbol) const { return used_.contains(symbol); }
  bool is_shared_library() const { return is_shared_library_; }

  /// What `--wrap` makes of undefined symbols, in an order in which the names can be replaced one by one.
  ArrayRef<std::pair<std::string, std::string>> wrapped() const { return wrapped_; }
  /// What `--defsym` makes of symbols, whether or not they are defined.
  ArrayRef<std::pair<std::string, std::string>> assigned() const { return assigned_; }

  /// Says why a kernel cannot have the symbol's definition, and what to do. It continues a sentence that names it.
  std::string why_missing(StringRef symbol) const;

 private:
  MutableArrayRef<LinkedObject> objects_;
  StringMap<SmallVector<Definition, 1>> definitions_;
  DenseSet<StringRef> used_;
  std::vector<std::pair<std::string, std::string>> wrapped_, assigned_;
  bool is_shared_library_ = false;
};

}  // namespace weft::compiler
