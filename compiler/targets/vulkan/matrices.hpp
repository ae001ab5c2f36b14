// Cooperative matrices. A SPIR-V matrix value exists only around one instruction. In between, threads hold its elements
// as words.
#pragma once

#include "compiler/ir/matrices.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/vulkan/assembler.hpp"

namespace weft::compiler {

class MatrixWriter {
 public:
  using Id = Assembler::Id;

  explicit MatrixWriter(Assembler& out) : out_(out) {}

  void multiply(const CallInst& product, const std::function<Id(const Value*)>& value);
  /// Loads a matrix from the address `first`. `stride` is in units of the type that `first` points to.
  void load(const CallInst& builtin, Id first, Id stride);
  /// Returns the word that a `matrix_word` builtin reads from the latest product or load.
  Id word(const CallInst& builtin);

 private:
  struct Kind {
    Id matrix, scalar;
    unsigned in_word;
  };

  Kind kind_of(const CallInst& call, tile_role role);
  Id scalar_type(tiles::element type);
  Id join(const Kind& kind, ArrayRef<Id> words);
  void start(const CallInst& call);

  Assembler& out_;
  Kind last_kind_ = {};
  Id last_ = 0;
  std::vector<const Value*> last_words_;
  /// The matrices that the current block has had, by type and words, so that they are not put together again.
  std::map<std::pair<Id, std::vector<const Value*>>, Id> known_;
  const BasicBlock* block_ = nullptr;
};

}  // namespace weft::compiler
