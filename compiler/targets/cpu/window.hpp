// Scattered elements of memory as a few runs of consecutive ones, and shuffles.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Contiguous pieces of one size that cover a set of element offsets. Every piece lies between two offsets that are
/// near each other, so it is safe to read if they are.
class Window {
 public:
  /// `max_piece_size` must be a power of two.
  Window(ArrayRef<std::int64_t> offsets, unsigned max_piece_size);

  ArrayRef<std::int64_t> starts() const { return starts_; }
  unsigned piece_size() const { return size_; }

  /// Returns the index of an element offset in the concatenated pieces.
  int position_of(std::int64_t offset) const;

 private:
  SmallVector<std::int64_t> starts_;
  unsigned size_;
};

Value* join(IRBuilderBase& builder, ArrayRef<Value*> vectors);

/// A shuffle of one long vector. Every fourth or eighth element is taken by halving, since the halves can then
/// serve several such shuffles.
Value* pick(IRBuilderBase& builder, Value* vector, ArrayRef<int> positions);

}  // namespace weft::compiler
