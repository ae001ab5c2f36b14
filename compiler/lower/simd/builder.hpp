// The steps from which the replacements of intrinsics are built.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler::simd {

/// The number of lanes. A scalar has one.
unsigned count(const Type* type);
inline unsigned count(const Value* value) { return count(value->getType()); }
/// The bits of one lane.
inline unsigned width(const Value* value) { return value->getType()->getScalarSizeInBits(); }
/// x86's wider registers mostly work as separate blocks of 128 bits.
inline unsigned lanes_per_block(const Value* value) { return 128 / width(value); }

/// Returns the number in each lane of a type like the value's.
Constant* integer_like(const Value* value, std::int64_t number);
inline Constant* real_like(const Value* value, double number) { return ConstantFP::get(value->getType(), number); }
inline Constant* zero_like(const Value* value) { return Constant::getNullValue(value->getType()); }

/// In the order of x86's encoding.
enum class Rounding : std::uint8_t { nearest, down, up, to_zero };

/// Builds code before an instruction.
class Builder : public IRBuilder<> {
 public:
  explicit Builder(Instruction& place) : IRBuilder(&place), place_(place) {}

  // Lanes.
  Value* lane(Value* value, unsigned index);
  SmallVector<Value*> lanes(Value* value);
  Value* vector_of(unsigned lanes, function_ref<Value*(unsigned)> lane_at);
  /// Returns lanes of `a` and `b`, which are numbered one after the other.
  Value* pick(Value* a, Value* b, unsigned lanes, function_ref<unsigned(unsigned)> source_of);
  /// Returns lanes `first`, `first + step` and so on.
  Value* every(Value* value, unsigned step, unsigned first);
  Value* join(Value* low, Value* high);
  /// Drops the last lanes, or appends zeros.
  Value* with_count(Value* value, unsigned lanes);
  /// Returns the first or second lane of each pair. Each block of the result has those of `a`, and then those of `b`.
  Value* of_pairs(Value* a, Value* b, unsigned block, unsigned member);
  /// Returns the lane of `table` for each of the indices, which must be in range.
  Value* look_up(Value* table, Value* indices);
  /// Combines neighbouring lanes until one is left.
  Value* fold(Value* value, function_ref<Value*(Value*, Value*)> combine);
  /// Adds each run of this many lanes, which is a power of two.
  Value* sum_runs(Value* value, unsigned run);

  // Bits.
  Value* bits(Value* value);
  Value* signs(Value* value) { return CreateIsNeg(bits(value)); }
  /// Packs a vector of `i1` into the low bits of an integer.
  Value* pack_bits(Value* flags, Type* integer);
  /// Returns the first flags of an AVX-512 mask, which is an integer or a vector of `i1`.
  Value* flags(Value* mask, unsigned lanes);

  // Arithmetic.
  Value* with_width(Value* value, unsigned bits, bool is_signed);
  Value* doubled(Value* value, bool is_signed) { return with_width(value, 2 * width(value), is_signed); }
  Value* saturate(Value* value, unsigned bits, bool from_signed, bool to_signed);
  /// Shifts by unsigned amounts of any size.
  Value* shift(Instruction::BinaryOps direction, Value* value, Value* amount);
  Value* absolute(Value* value);
  Value* difference(Value* a, Value* b, bool is_signed);
  /// Multiplies integers after extending them to this width.
  Value* product(Value* a, Value* b, unsigned bits, bool a_is_signed, bool b_is_signed);
  Value* fused(Value* a, Value* b, Value* c) { return CreateIntrinsic(Intrinsic::fma, {a->getType()}, {a, b, c}); }
  Value* round(Value* value, Rounding mode);
  /// Converts to a narrower floating-point type, and returns the bits.
  Value* narrow(Value* value, Type* element, Rounding mode);
  /// Converts `float` to half precision. A NaN keeps its sign and the top of its payload.
  Value* half_bits(Value* value, Rounding mode);
  Value* flush_denormals(Value* value);

  // Memory. These split the block, so that a lane that is off touches nothing.
  Value* load_if(Value* condition, Value* address, Align alignment, Value* otherwise);
  void store_if(Value* condition, Value* address, Align alignment, Value* value);
  /// Stores the selected lanes, at any alignment.
  void store_lanes(Value* selected, Value* start, Value* values);
  Value* element_at(Value* start, const Value* like, unsigned index);

 private:
  void only_if(Value* condition, function_ref<void()> body);

  Instruction& place_;
};

}  // namespace weft::compiler::simd
