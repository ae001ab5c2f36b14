// Runs functions that call each other as one loop over an explicit stack.
#pragma once

#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// Returns a new function that does what the first of `functions` does, and calls none of them. `recursive` holds those
/// that can be called while they are running.
///
///   int sum(node* n) {                   for (state = enter;;) switch (state) {
///     if (!n) return 0;                    case enter:  if (!n) { result = 0; state = pop(); continue; }
///     return sum(n->next) + n->value;                   push(n); push(resume); n = n->next; continue;
///   }                                      case resume: result += pop()->value; state = pop(); continue;
///                                          case done:   return result; }
///
/// Threads at different depths meet at the loop's head, and so run the same state together.
Function& build_state_machine(ArrayRef<Function*> functions, const SmallPtrSetImpl<Function*>& recursive,
                              Optimiser& optimiser);

}  // namespace weft::compiler
