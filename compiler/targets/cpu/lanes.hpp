// Builds the vector code of one function, and knows what each scalar value has become in it.
#pragma once

#include "compiler/ir/diagnostics.hpp"
#include "compiler/targets/cpu/divergence.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"
#include "compiler/targets/cpu/lane_pattern.hpp"

namespace weft::compiler {

struct VectorOptions {
  const InstructionSet& instructions;
  unsigned width;
  Diagnostics& diagnostics;  ///< for optimisation remarks
};

class Lanes : public IRBuilder<> {
 public:
  Lanes(Function& function, const VectorOptions& options, const Divergence& divergence);

  const InstructionSet& instructions;
  const unsigned width;
  /// The active lanes. Only code that is safe to speculate ever runs with none.
  Value* mask;
  /// The innermost loop around the code; see striding.hpp.
  enum class Looping : std::uint8_t { none, plain, striding, with_barriers } looping = Looping::none;
  /// The start of the masked version, to which the fast path falls back (fast_path.hpp). Null once anything has been
  /// written, since the masked version would write it again.
  BasicBlock* fallback = nullptr;

  bool can_fall_back() const { return fallback != nullptr && is_full(); }
  void fall_back_unless(Value* likely);

  const LanePattern& pattern_of(const Value* value) const { return divergence_.pattern_of(value); }
  bool is_uniform(const Value* value) const { return pattern_of(value).is_uniform(); }
  bool is_full() const { return isa<Constant>(mask) && cast<Constant>(mask)->isAllOnesValue(); }
  FixedVectorType* widened(Type* type) const { return FixedVectorType::get(type, width); }

  /// What a scalar value has become. One that is not varying has a base and, if guarded, a guard.
  struct Forms {
    Value *base = nullptr, *guard = nullptr;
    Value* vector = nullptr;  ///< if null, it is built at each use, since most want only the base
    unsigned depth = 0;       ///< how many instructions deep that rebuilding goes
  };
  DenseMap<const Value*, Forms> forms;

  Value* base(Value* scalar) { return isa<Constant>(scalar) ? scalar : forms.at(scalar).base; }
  Value* guard(Value* scalar) { return pattern_of(scalar).guarded ? forms.at(scalar).guard : getTrue(); }
  Value* vector(Value* scalar);
  /// Returns the base if `scalar` is uniform, and otherwise its vector.
  Value* compact(Value* scalar) { return is_uniform(scalar) ? base(scalar) : vector(scalar); }

  Value* splat(Value* value) { return value->getType()->isVectorTy() ? value : CreateVectorSplat(width, value); }
  /// `base` plus each lane's offset.
  Value* spread(Value* base, const LanePattern& pattern);
  Constant* per_lane(Type* type, function_ref<std::int64_t(unsigned)> number);

  Value* bits(Value* lanes) { return CreateZExt(CreateBitCast(lanes, getIntNTy(width)), getInt64Ty()); }
  Value* any(Value* lanes) { return CreateIsNotNull(CreateBitCast(lanes, getIntNTy(width))); }
  Value* every(Value* lanes) { return CreateIsNull(CreateNot(CreateBitCast(lanes, getIntNTy(width)))); }
  Value* all_active() { return is_full() ? getTrue() : every(mask); }
  Value* first_active() { return CreateBinaryIntrinsic(Intrinsic::cttz, bits(mask), getTrue()); }
  Value* both(Value* first, Value* second);

  BasicBlock* new_block() { return BasicBlock::Create(getContext(), "", &function_); }
  /// Builds an if-else, or one arm if the condition is a constant. `yes` and `no` must both return a value, or both
  /// null.
  Value* either(Value* condition, function_ref<Value*()> yes, function_ref<Value*()> no, MDNode* weights = nullptr);
  /// Builds `usual` if `likely` holds. Otherwise it falls back to the masked version where it can, and else builds
  /// `otherwise`.
  Value* choose(Value* likely, function_ref<Value*()> usual, function_ref<Value*()> otherwise);

  /// Loops over the active lanes in order. `build` gets each vector operand's element and each scalar one,
  /// and returns a value of the `result` type unless that is void.
  Value* for_each_active_lane(Type* result, ArrayRef<Value*> operands, function_ref<Value*(ArrayRef<Value*>)> build);

  /// Returns scratch memory of at least this size. Its contents last only for the translation of one instruction.
  Value* scratch(std::uint64_t bytes);

  void remark(const Instruction& instruction, const Twine& what);

 private:
  Function& function_;
  const Divergence& divergence_;
  Diagnostics& diagnostics_;
  AllocaInst* scratch_ = nullptr;
};

/// Metadata that marks the alloca which `Lanes::scratch` returns.
inline constexpr StringLiteral scratch_metadata = "weft.scratch";

}  // namespace weft::compiler
