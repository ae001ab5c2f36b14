// Reads the symbols and the saved IR of one input of a link.
#pragma once

#include "compiler/link/program/saved_file.hpp"

#include <llvm/Support/MemoryBufferRef.h>

namespace weft::compiler {

/// A linker takes the first of a symbol's strongest definitions.
enum class Strength : std::uint8_t { shared_library, weak, common, strong };

struct LinkedObject {
  struct Symbol {
    std::string name;
    Strength strength;
    std::uint64_t bytes = 0;  ///< 0 if not known
  };

  std::string name;  ///< for messages
  std::vector<Symbol> defined = {};
  std::vector<std::string> undefined = {};  ///< without the weak ones, which load no member of an archive
  std::vector<SavedFile> files = {};
  std::string problem = {};  ///< why its saved IR cannot be read, if it cannot
  std::unique_ptr<std::string> section_copy = {};
};

/// Reads an object file, a shared library or LLVM bitcode. Anything else, such as a linker script, has no symbols. The
/// result refers to `contents`.
LinkedObject read_linked_object(std::string name, MemoryBufferRef contents);

}  // namespace weft::compiler
