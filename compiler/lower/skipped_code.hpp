// Works out, where an error path is cut, the values that the code after the cut would have computed.
#pragma once

#include "compiler/ir/failure_message.hpp"

namespace weft::compiler {

/// What is known of one value of the skipped code.
struct SkippedValue {
  Type* type = nullptr;
  Value* at_cut = nullptr;                  ///< the same value, computed at the cut; null if that is not possible
  Value* object = nullptr;                  ///< for a pointer, a value that stands for what it points into
  std::optional<std::int64_t> offset = {};  ///< where in `object` it points
};

/// The skipped code's memory and arithmetic. It copies each instruction that could as well run at the cut.
class SkippedCode {
 public:
  explicit SkippedCode(Instruction& cut) : cut_(cut) {}
  SkippedCode(const SkippedCode&) = delete;
  SkippedCode& operator=(const SkippedCode&) = delete;
  /// Deletes the copies that have not been `place`d.
  ~SkippedCode();

  /// Returns the result of an instruction that certainly runs, and that writes no memory.
  SkippedValue compute(Instruction& instruction, ArrayRef<SkippedValue> operands);
  SkippedValue load(const SkippedValue& address, Type* type, Align alignment = {});
  void store(const SkippedValue& address, const SkippedValue& value);
  /// Converts a number. Returns null if it is not known.
  Value* convert(Instruction::CastOps how, Value* number, Type* type);

  /// Notes that something unknown may have been written through the pointer.
  void overwrite(const SkippedValue& address);
  bool is_overwritten(const SkippedValue& address) const { return written_.contains(address.object); }
  /// Stops loading through any pointer but those to local variables.
  void distrust_memory() { trusts_memory_ = false; }

  /// Inserts before the cut the copies that the message needs.
  void place(const Message& message);

 private:
  Value* keep(Instruction* copy);

  Instruction& cut_;
  SmallVector<Instruction*> copies_;
  DenseMap<const Value*, std::map<std::int64_t, SkippedValue>> contents_;  ///< the known values in each object
  SmallPtrSet<const Value*, 8> written_;
  bool trusts_memory_ = true;
};

/// Describes a constant, or a value that was computed before the cut.
SkippedValue value_before_cut(Value& value);

}  // namespace weft::compiler
