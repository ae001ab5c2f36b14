// Copies functions and constants from one module to another, on demand.
#pragma once

#include "compiler/ir/objects.hpp"

namespace weft::compiler {

/// Copies only what is asked for, so a kernel costs what it reaches and not what its file holds.
///
/// The two modules must be in one context. Metadata is shared, not copied: debug information reaches the
/// whole translation unit. A variable that is not a constant with a known value is only declared,
/// and so is anything weak, whose copy has `extern_weak` linkage.
class Importer final : ValueMaterializer, ValueMapTypeRemapper {
 public:
  /// With `forget_spaces`, pointers of every address space become generic.
  explicit Importer(Module& destination, bool forget_spaces = false)
      : destination_(destination), forget_spaces_(forget_spaces) {}

  /// Returns the copy of `source`, which has no body until `define` is called.
  Function& declare(Function& source);

  /// Whether `copy` still lacks a body that its source has.
  bool can_define(const Function& copy) const;

  /// Copies the body of a function from `declare`. Its callees are only declared.
  void define(Function& copy);

  /// Makes `define` keep the debug records, which describe variables to a debugger.
  void keep_debug_records() { keeps_debug_records_ = true; }

  /// Returns the variable that `copy` was copied from, or null if it is not the copy of a variable.
  GlobalVariable* source_of(const Value& copy) const { return variable_sources_.lookup(&copy); }

 private:
  Value* materialize(Value* value) override;
  Type* remapType(Type* type) override;
  GlobalVariable& declare(GlobalVariable& source);
  FunctionType* remap(FunctionType* type);
  ValueMapper mapper(ValueToValueMapTy& locals);

  Module& destination_;
  bool forget_spaces_, keeps_debug_records_ = false;
  DenseMap<const GlobalValue*, WeakVH> copies_;
  ValueMap<const Function*, Function*> sources_;
  ValueMap<const Value*, GlobalVariable*> variable_sources_;
  SmallVector<std::pair<GlobalVariable*, GlobalVariable*>> uninitialised_;  ///< copy and source
};

/// Attribute of a variable that was imported as a declaration because its definition is mutable.
inline constexpr StringLiteral mutable_attribute = "weft.mutable";

}  // namespace weft::compiler
