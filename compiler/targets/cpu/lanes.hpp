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
  Diagnostics& diagnostics;  ///< for remarks on what is left slow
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
  /// The start of a second copy of the function, to which the first leaves all that is unusual. Null once
  /// something is written, since the second would write it again.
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
    unsigned depth = 0;       ///< of that building
  };
  DenseMap<const Value*, Forms> forms;

  Value* base(Value* scalar) { return isa<Constant>(scalar) ? scalar : forms.at(scalar).base; }
  Value* guard(Value* scalar) { return pattern_of(scalar).guarded ? forms.at(scalar).guard : getTrue(); }
  Value* vector(Value* scalar);
  /// The base if it is uniform, and else the vector.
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
  /// Branches on the condition, unless it is a constant. Either both give a value, or both null.
  Value* either(Value* condition, function_ref<Value*()> yes, function_ref<Value*()> no, MDNode* weights = nullptr);
  /// As `either`, but it takes the fallback in place of `otherwise` where it can.
  Value* choose(Value* likely, function_ref<Value*()> usual, function_ref<Value*()> otherwise);

  /// Loops over the active lanes in order. `build` gets each vector operand's element and each scalar one,
  /// and gives a value of the `result` type unless that is void.
  Value* one_by_one(Type* result, ArrayRef<Value*> operands, function_ref<Value*(ArrayRef<Value*>)> build);

  /// Memory of at least this size, which nothing keeps in use from one instruction to the next.
  Value* scratch(std::uint64_t bytes);

  void remark(const Instruction& instruction, const Twine& what);

 private:
  Function& function_;
  const Divergence& divergence_;
  Diagnostics& diagnostics_;
  AllocaInst* scratch_ = nullptr;
};

/// On the variable that `scratch` gives.
inline constexpr StringLiteral scratch_metadata = "weft.scratch";

}  // namespace weft::compiler
