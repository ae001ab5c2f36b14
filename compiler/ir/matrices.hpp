// The operands of the builtins for matrix instructions.
#pragma once

#include "compiler/llvm.hpp"

#include <weft/contract/tile_layout.hpp>

namespace weft::compiler {

namespace tiles = weft::detail::tiles;

/// These two take a `multiply_matrices` or a `load_matrix`.
tiles::family family_of(const CallInst& call);
tiles::element element_of(const CallInst& call);

/// The words that a product takes from each thread for one operand.
SmallVector<Value*> operand_words(const CallInst& product, tile_role role);
unsigned word_count(tiles::family family, tile_role role, tiles::element type);

void drop_unused_matrix_words(Function& entry);

}  // namespace weft::compiler
