// printf in a kernel.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// Turns each `print` builtin into code that appends a record to the queue's output (see
/// contract/report.hpp), or into a refusal if its arguments do not fit its format. The host formats it.
///
///   before:  call i32 @weft.print(ptr "x = %d\n", i32 %x)
///   after:   %record = reserve 5 words;  if it fits, store the format's index and %x
///
/// The result needs `link_reporting`.
void lower_printing(Function& entry, image::Variant& variant);

/// Whether a `print` builtin's arguments fit its format.
bool can_print(CallInst& call);

/// Returns the 64 bits that stand for a number in a report. The result needs `link_reporting`.
Value* as_two_words(IRBuilderBase& builder, Value* number);

}  // namespace weft::compiler
