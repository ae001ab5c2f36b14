// A thread's variables that stay in memory, once for each lane of a vector.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Makes each variable `width` times as large. Where all its accesses can be seen, the lanes' words are
/// interleaved, so that an index which all lanes share gives consecutive addresses:
///
///   before:  int a[8];       a[i] = x;
///   after:   int a[8][16];   a[i][lane] = x;
///
/// Any other variable has the lanes' copies one after another.
void replicate_variables_per_lane(Function& function, unsigned width);

}  // namespace weft::compiler
