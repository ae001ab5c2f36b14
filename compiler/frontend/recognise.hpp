// Finds the calls in host IR that mean something else in a kernel.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Turns calls of the kernel library's builtin functions into builtins, and each call of `weft::shared`
/// into a variable of its own.
///
///   before:  %tile = call ptr @"weft::shared<float[64]>"()
///            %host = call i1 @"weft::on"(i8 0, i32 0)
///   after:   @shared = internal addrspace(3) global [256 x i8] undef, align 4
///            ; %tile is @shared, and %host is false
///
/// Expects a function that nothing has been inlined into. `host` is the module that it came from.
void recognise_kernel_library(Function& function, Module& host);

/// Turns printf into a builtin, and C library functions that are one instruction into that instruction.
/// The rest of <cmath> keeps its names, but no longer sets errno.
void recognise_c_library(Function& function);

/// Turns `fprintf` and its kin into printf where the stream is `stdout` or `stderr`, or with `any_stream` wherever it
/// is.
void recognise_stream_output(Function& function, bool any_stream = false);

/// Attribute of a `print` builtin that the program sent to `stderr`. On an error path it is the failure's message.
inline constexpr StringLiteral error_output_attribute = "weft.error_output";

/// How a call ends its thread.
struct Ending {
  std::string what;         ///< such as "abort() was called"
  Value* detail = nullptr;  ///< a C string that says more
  bool throws = false;
  bool is_foreign = false;  ///< nothing is known of the callee but that it has no body and does not return
};

/// Describes a call of `__cxa_throw`, `abort`, the `fail` builtin, or another function that does not return.
std::optional<Ending> ending_of(const CallInst& call);

/// Whether the call constructs an exception that is about to be thrown from a C string alone.
bool constructs_plain_exception(const CallInst& call);

/// Turns `throw`, `assert`, `abort` and their kin into `fail` builtins, and drops the code that would
/// have built the exception.
///
///   before:  %e = call ptr @__cxa_allocate_exception(i64 16)
///            call void @"std::range_error::range_error"(ptr %e, ptr %text)
///            call void @__cxa_throw(ptr %e, ...)
///   after:   call void @weft.fail(ptr "std::range_error was thrown", ptr %text)
///            unreachable
void recognise_failures(Function& function);

}  // namespace weft::compiler
