// Finds what no device can run, before a back end trips over it.
#pragma once

#include "compiler/passes/library.hpp"

namespace weft::compiler {

struct Violation {
  std::string message;
  const DILocation* location;  ///< may be null
};

/// Each distinct problem in the module, at its first place.
std::vector<Violation> find_violations(Module& module, Library& library);

/// The bytes of a thread's variables that stayed in memory; at most 2^32 - 1.
std::uint32_t private_bytes(Module& module);

}  // namespace weft::compiler
