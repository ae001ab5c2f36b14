// The two stacks of a state machine. Each starts in a thread's private memory, and continues on the device's heap, so a
// shallow recursion is fast and a deep one does not make every thread reserve memory for it.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Emits the code that keeps a machine's stacks. Its own state is in allocas, for SROA to promote.
///
/// The *save stack* has a record for each call in progress, with the caller's live values. Its newest part is always in
/// a private window. When that fills, its older half moves to the heap, and it comes back when the window empties.
///
/// The *frame stack* has the variables whose addresses are taken, which cannot move. A frame that does not fit in
/// private memory is a block of the heap.
class CallStack {
 public:
  /// Emits the set-up at `prologue`, which is in the machine's first block.
  explicit CallStack(IRBuilderBase& prologue);

  /// Makes room for frames of this size and alignment. Comes before any `push_frame`.
  void reserve_frames(std::uint64_t bytes, Align alignment);
  Value* push_frame(IRBuilderBase& builder, std::uint64_t bytes, Align alignment);
  void pop_frame(IRBuilderBase& builder, Value* frame, std::uint64_t bytes, Align alignment);

  /// Sizes the window. `max_bytes` is the most that the stack can ever hold, if the calls have no cycle.
  void reserve_records(std::uint64_t largest_record, std::optional<std::uint64_t> max_bytes);
  /// Returns the address of a new record.
  Value* push_record(IRBuilderBase& builder, std::uint64_t bytes);
  /// Returns the address of the record that it removes.
  Value* pop_record(IRBuilderBase& builder, std::uint64_t bytes);
  /// Returns the address just past the newest record.
  Value* top(IRBuilderBase& builder);

  /// Ensures that any record can be pushed.
  void make_room(IRBuilderBase& builder);
  /// Ensures that all of the newest record is in the window.
  void restore_records(IRBuilderBase& builder);

 private:
  AllocaInst* add_variable(Type* type);
  Value* allocate(IRBuilderBase& builder, std::uint64_t bytes);
  void release(IRBuilderBase& builder, Value* block, std::uint64_t bytes);
  Value* is_in_private_memory(IRBuilderBase& builder, Value* start, std::uint64_t bytes) const;

  BasicBlock& start_;
  AllocaInst *used_, *frames_used_, *spilled_, *heap_bytes_;
  AllocaInst *window_ = nullptr, *frames_ = nullptr;
  std::uint64_t window_bytes_ = 0, largest_record_ = 0, frames_bytes_ = 0;
  Align frame_alignment_;
  bool spills_ = false;
};

}  // namespace weft::compiler
