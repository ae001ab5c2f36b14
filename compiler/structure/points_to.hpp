// Which objects each pointer may point into.
#pragma once

#include "compiler/structure/objects.hpp"
#include "image/kernel.hpp"

#include <llvm/ADT/SparseBitVector.h>

namespace weft::compiler {

/// One fixed point over values and the contents of memory. It follows addresses through integers too,
/// and ignores order and offsets, so it may name an object too many but never one too few.
///
/// A pointer that comes out of a buffer points into a buffer.
class PointsTo {
 public:
  /// With `bindings`, the buffers of the `slots` are told apart.
  PointsTo(Function& function, ArrayRef<image::PointerSlot> slots, bool bindings);

  /// Null, which comes last, stands for any buffer. The pointer may be newer than the analysis, if it
  /// is an offset from one that is not.
  SmallVector<Value*, 2> objects(Value* pointer) const;

  /// The address that a kernel sees for an object that has no real one. Each has a range of its own.
  std::uint64_t address_of(Value& object) const;

  /// Whether some pointer may have come out of a buffer.
  bool follows_stored_pointer(Value* pointer) const { return find(pointer).test(stored_); }

 private:
  using Set = SparseBitVector<>;

  unsigned number(Value* object);
  unsigned buffer(ObjectKind holder, std::uint32_t offset);
  Set of(Value* value);
  Set find(Value* pointer) const;
  Set read(Value* address, std::optional<std::uint64_t> bytes, bool may_be_pointer);
  void write(Value* address, const Set& pointees);
  Set transfer(Instruction& instruction);
  void solve(Function& function);

  Module& module_;
  ArrayRef<image::PointerSlot> slots_;
  bool bindings_;
  SmallVector<Value*> objects_;
  DenseMap<Value*, unsigned> numbers_;
  unsigned stored_ = 0, any_buffer_ = 0;  ///< both stand for null
  ValueMap<Value*, Set> sets_;
  DenseMap<unsigned, Set> contents_;
  /// What holds an address without the help of any integer from a buffer; known in the second round.
  std::optional<DenseSet<Value*>> certain_;
  bool changed_ = false;
};

}  // namespace weft::compiler
