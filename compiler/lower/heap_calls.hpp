// Expresses all the heap functions with the few operations that an allocator has.
#pragma once

#include "compiler/ir/heap_functions.hpp"

namespace weft::compiler {

/// Builds an allocator's operations at the builder's position, which it leaves behind them.
class Allocator {
 public:
  virtual ~Allocator() = default;

  /// Returns a new block, or null if the heap is exhausted. `alignment` is a power of two.
  virtual Value* try_allocate(IRBuilderBase& builder, Value* bytes, Value* alignment) = 0;
  /// Copies as much of a block as fits in `bytes` to another block. `from` may be null.
  virtual void copy_block(IRBuilderBase& builder, Value* to, Value* from, Value* bytes) = 0;
  /// Frees a block, unless it is null.
  virtual void deallocate(IRBuilderBase& builder, Value* block) = 0;
};

/// Builds what a call of a heap function other than `allocate_stack` does. Returns its result, if it has one.
Value* expand_heap_call(IRBuilderBase& builder, const HeapFunction& callee, ArrayRef<Value*> arguments,
                        Allocator& allocator);

/// Builds a failure of the launch if `condition` holds. The builder must be in front of an instruction.
void fail_if(IRBuilderBase& builder, Value* condition, StringRef what);

/// Removes a function's uses of the two globals that come with the heap: `std::nothrow`, which only selects an
/// overload, and `__libc_single_threaded`, which is false in a kernel whatever the host's threads do.
void recognise_heap_globals(Function& function);

}  // namespace weft::compiler
