// Makes calls of dispatchers direct where inlining has shown their callees.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

class KnownCallees {
 public:
  /// Reads the cases of the module's dispatchers, which no pass may have changed yet.
  explicit KnownCallees(Module& module);

  bool is_dispatcher(const Function* function) const { return cases_.contains(function); }

  /// Rewrites the calls whose selector is a marker, a choice among markers, or an entry of a constant table, which is
  /// how `std::visit` works. Returns whether there were any.
  ///
  ///   before:  %f = load ptr, ptr (@table + %offset);  call @weft.dispatch(%f, %x)
  ///   after:   switch %offset:  0: call @first(%x);  8: call @second(%x)
  bool make_direct(Function& caller) const;

 private:
  DenseMap<const Function*, DenseMap<const Value*, Function*>> cases_;
};

}  // namespace weft::compiler
