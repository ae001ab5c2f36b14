// Shortens the search for a dispatcher's case.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Makes a long chain of comparisons with markers test only the low words, which halves its work on a GPU. The case
/// that is found then tests the high word, and fails if that differs.
///
///   before:  if (%p == @a) a(); else if (%p == @b) b(); else ... else no_callee()
///   after:   if (low(%p) == low(@a)) { if (high(%p) == high(@a)) a(); else no_callee(); } else if ...
///
/// Expects that nothing is left to fold, since LLVM cannot tell that markers differ in their low words.
void compare_low_words_first(Function& entry);

}  // namespace weft::compiler
