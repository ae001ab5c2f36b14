// Decides whether a written copy constructor only copies, and whether a written destructor does nothing.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Returns what a probe does beyond that, as words that follow the member function's name, or nothing if it is plain.
/// The probe is a function of the host. It either destroys the object at its only parameter, or constructs an object at
/// its first parameter as a copy of the one at its second.
///
/// A copy may leave bytes out, since copying those too changes nothing that a program can rely on.
std::optional<std::string> find_effect_beyond_copy(Function& probe);

}  // namespace weft::compiler
