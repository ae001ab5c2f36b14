#include "compiler/ir/matrices.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

constexpr unsigned words_per_operand = 8;

unsigned first_constant(const CallInst& call) { return builtin_of(call) == Builtin::load_matrix ? 2 : 0; }

}  // namespace

tiles::family family_of(const CallInst& call) {
  return static_cast<tiles::family>(constant_argument(call, first_constant(call)));
}

tiles::element element_of(const CallInst& call) {
  return static_cast<tiles::element>(constant_argument(call, first_constant(call) + 1));
}

unsigned word_count(tiles::family family, tile_role role, tiles::element type) {
  const tiles::place block = block_of(family, role, type);
  if (role == tile_role::sum) return sum_layout(family, lanes_of(family)).count(block);
  return operand_layout(family, role, type).count(block) * bytes_of(type) / 4;
}

SmallVector<Value*> operand_words(const CallInst& product, tile_role role) {
  const auto* const first = product.arg_begin() + 2 + static_cast<int>(role) * words_per_operand;
  return {first, first + word_count(family_of(product), role, element_of(product))};
}

void drop_unused_matrix_words(Function& entry) {
  for (CallInst* word : calls_of(entry, Builtin::matrix_word))
    if (word->use_empty()) word->eraseFromParent();
}

}  // namespace weft::compiler
