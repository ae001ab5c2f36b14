// Specialises dispatchers for the constants that they are called with.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Replaces a dispatcher with one copy for each combination of constant arguments, if all its calls pass constants in
/// the same places, and if the copies together are about as small as the original. Returns the copies.
///
/// `std::function` copies, destroys and inspects its target through one pointer. Each copy keeps one of those jobs.
///
///   before:  call @weft.dispatch(%f, %x, i32 2);  call @weft.dispatch(%f, %y, i32 3)
///   after:   call @weft.dispatch.1(%f, %x, i32 2);  call @weft.dispatch.2(%f, %y, i32 3)
SmallVector<Function*> specialise_for_constants(Function& dispatcher, Optimiser& optimiser);

}  // namespace weft::compiler
