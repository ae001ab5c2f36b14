// Changes the types that a function which stayed a call takes and returns.
#pragma once

#include "compiler/ir/profile.hpp"

namespace weft::compiler {

/// Says how a function of a new type carries the values of the old one. Each member builds at the builder's place.
class Convention {
 public:
  using Values = SmallVector<Value*>;

  virtual ~Convention() = default;

  /// The type that the function gets. If that is its own, it is left alone.
  virtual FunctionType* type_for(FunctionType* old) const = 0;
  /// Returns the old arguments, given the new function.
  virtual Values receive(IRBuilderBase& builder, Function& function, FunctionType* old) const = 0;
  /// Returns what the new function returns in place of `result`.
  virtual Value* give(IRBuilderBase& builder, Function& function, Value* result) const = 0;
  /// Calls the new function in place of `old`, and returns the old result.
  virtual Value* call(IRBuilderBase& builder, Function& function, CallInst& old) const = 0;
};

/// Gives each defined function the convention's type, and adapts its calls.
void change_signatures(Module& module, const Convention& convention);

/// Calls a function in place of the call `old`, so that it stays a call if that did.
CallInst* call_like(IRBuilderBase& builder, Function& function, ArrayRef<Value*> arguments, const CallInst& old);

/// Whether a defined function takes or returns a 128-bit integer, as the software for long double does.
bool has_wide_signatures(Module& module);

/// Passes each integer in a power of two of at least 32 bits, since `legalise_integers` leaves no other.
///
///   before:  void @f(i16 %x)
///   after:   void @f(i32 %wide_x)
void widen_odd_parameters(Module& module);

/// Passes an integer that is too wide for the profile in pieces, and returns one as a vector of words. The vector is
/// only taken apart, like that of a merged load, so this must follow `flatten_aggregates`.
///
///   before:  i128 @f(i128 %x)
///   after:   <4 x i32> @f(i64 %low, i64 %high)
void return_wide_integers_as_words(Module& module, const Profile& profile);

/// Does the same with 128-bit integers, for a target whose functions return one scalar. Each call becomes two.
///
///   before:  i128 @f(i128 %x)
///   after:   i64 @f(i64 %low, i64 %high, i1 %wants_high_half)
void return_wide_integers_by_halves(Module& module);

}  // namespace weft::compiler
