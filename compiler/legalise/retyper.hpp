// The base class of every pass that replaces values of one type with values of other types.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Visits definitions before uses, and itself handles phis, selects, freezes and undefined values.
class Retyper {
 public:
  using Parts = SmallVector<Value*, 2>;

  virtual ~Retyper() = default;
  void run(Function& function);

 protected:
  /// What a value of this type becomes; nothing if the type stays.
  virtual SmallVector<Type*, 2> part_types(Type* type) const = 0;
  virtual Parts split_constant(Constant& constant) = 0;
  /// Rebuilds an instruction whose result or operand changes type. Returns the result's parts, or its one replacement
  /// if its own type stays, or `kept` to leave the instruction alone.
  virtual Parts rewrite(IRBuilderBase& builder, Instruction& instruction) = 0;

  static inline const Parts kept{nullptr};

  /// Returns the values that replace `value`, or just `value` if its type stays.
  Parts parts(Value* value);
  Value* part(Value* value) { return parts(value).front(); }
  bool changes(Type* type) const { return !part_types(type).empty(); }

 private:
  Parts rebuild(Instruction& instruction);

  DenseMap<Value*, Parts> parts_;
};

}  // namespace weft::compiler
