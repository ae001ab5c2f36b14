// The code that the compiler adds to kernels: the functions of compiler/support.
#pragma once

#include "compiler/passes/math_functions.hpp"
#include "compiler/passes/optimiser.hpp"

namespace weft::compiler {

/// It is read on first use, and then only the functions that a kernel calls.
class Library {
 public:
  explicit Library(const Module& host)
      : context_(host.getContext()),
        host_is_like_x86_(host.getTargetTriple().isX86() || host.getTargetTriple().isOSDarwin()) {}

  /// Whether a kernel may call the function of this C name without defining it.
  bool provides(StringRef symbol);

  /// Inlines the support functions that report failures and print.
  void link_reporting(Module& module, Optimiser& optimiser);

  /// For a target with no C library: inlines all that `provides` admits, and the conversions between
  /// 128-bit integers and floating point. Calls stay of what the target `has` itself, and it may `adapt` the rest.
  void link_c_library(Module& module, Optimiser& optimiser, function_ref<bool(const MathFunction&)> has = {},
                      function_ref<void(Function&)> adapt = {});

 private:
  Module& support();
  Function* find_support(StringRef symbol);

  LLVMContext& context_;
  bool host_is_like_x86_;
  std::unique_ptr<Module> support_;
};

/// Calls a function of compiler/support/report.cpp, for `link_reporting` to inline.
Value* call_reporting(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments);

}  // namespace weft::compiler
