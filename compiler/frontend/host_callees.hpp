// What a pointer or an object that the host made may lead a kernel to call.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Lists the functions and vtables whose addresses the host's code can hand to a kernel.
///
/// The standard library's own count only if some kernel reaches them, and so may leave them on the device's heap, or if
/// the host stores them in a variable that a kernel reads. They serve objects such as `std::function` and
/// `std::shared_ptr`, and every such type in the program would otherwise be compiled into the kernel. They all
/// count if the kernel `shares_heap` with the host, since any of the host's objects may then reach it.
class HostCallees {
 public:
  HostCallees(Module& host, bool shares_heap) : host_(host), shares_heap_(shares_heap) {}

  /// The functions that have the call's type, as far as IR shows it.
  SmallVector<Function*> functions_for(const CallInst& call);

  /// The vtables that a complete object can have.
  ArrayRef<GlobalVariable*> vtables();

 private:
  void search();

  Module& host_;
  bool shares_heap_;
  bool has_searched_ = false;
  SmallVector<Function*> functions_;
  SmallVector<GlobalVariable*> vtables_;
};

}  // namespace weft::compiler
