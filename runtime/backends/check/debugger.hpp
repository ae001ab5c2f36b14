// Tells gdb and lldb of code that is in no file, through the interface that they offer to JIT compilers.
#pragma once

#include "contract/programs/check.hpp"
#include "runtime/memory/address.hpp"

/// Does nothing. A breakpoint here stops at each finding, with the kernel's frames on the stack.
extern "C" [[gnu::visibility("default")]] void weft_check_finding(const char* message);

namespace weft::runtime::check {

/// Registers a program's debug information. The program must live until the process ends.
void describe_to_debuggers(image::CheckProgram& program, Address code);

}  // namespace weft::runtime::check
