// Scattered elements of memory as a few runs of consecutive ones, and shuffles.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Pieces of one size that cover some places, which are counted in elements. Every piece lies between two
/// places that are near each other, so it can be read if they can.
class Window {
 public:
  /// `most` is a power of two.
  Window(ArrayRef<std::int64_t> places, unsigned most);

  ArrayRef<std::int64_t> starts() const { return starts_; }
  unsigned piece_size() const { return size_; }

  /// Where a place is when the pieces are joined.
  int position_of(std::int64_t place) const;

 private:
  SmallVector<std::int64_t> starts_;
  unsigned size_;
};

Value* join(IRBuilderBase& builder, ArrayRef<Value*> vectors);

/// A shuffle of one long vector. Every fourth or eighth element is taken by halving, since the halves can then
/// serve several such shuffles.
Value* pick(IRBuilderBase& builder, Value* vector, ArrayRef<int> positions);

}  // namespace weft::compiler
