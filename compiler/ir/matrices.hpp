// The operands of the builtins for matrix instructions.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/contract/tile_layout.hpp>

namespace weft::compiler {

namespace tiles = weft::detail::tiles;

/// Returns the instruction family of a `multiply_matrices` or `load_matrix` call.
tiles::family family_of(const CallInst& call);
/// Returns the element type of a `multiply_matrices` or `load_matrix` call.
tiles::element element_of(const CallInst& call);

/// Returns the 32-bit words that each thread passes to a `multiply_matrices` call for one operand.
SmallVector<Value*> operand_words(const CallInst& product, tile_role role);
unsigned word_count(tiles::family family, tile_role role, tiles::element type);

void drop_unused_matrix_words(Function& entry);

}  // namespace weft::compiler
