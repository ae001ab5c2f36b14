// The code that the compiler adds to kernels: the functions of compiler/devicelib.
#pragma once

#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/optimiser.hpp"

namespace weft::compiler {

/// The device library. Its bitcode is read on first use, and then only the functions that a kernel calls.
class Library {
 public:
  Library(LLVMContext& context, const Triple& host)
      : context_(context), host_is_like_x86_(host.isX86() || host.isOSDarwin() || host.isWasm()) {}

  /// Whether a kernel may call the function of this C name without defining it.
  bool provides(StringRef symbol);

  /// Inlines the functions that report failures, print, and use the heap.
  void link_reporting(Module& module, Optimiser& optimiser);

  /// Inlines the library's C functions, and its conversions between 128-bit integers and floating point. Calls of the
  /// functions that the target `has` are kept. `adapt` may change each library function before it is inlined.
  void link_c_library(Module& module, Optimiser& optimiser, function_ref<bool(const MathFunction&)> has = {},
                      function_ref<void(Function&)> adapt = {});

 private:
  Module& functions();
  Function* find_function(StringRef symbol);

  LLVMContext& context_;
  bool host_is_like_x86_;
  std::unique_ptr<Module> functions_;
};

/// Calls a function of compiler/devicelib/report.cpp, for `link_reporting` to inline.
Value* call_reporting(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments);

inline bool is_deallocation(StringRef symbol) {
  return symbol == "free" || symbol.starts_with("_Zdl") || symbol.starts_with("_Zda");
}

}  // namespace weft::compiler
