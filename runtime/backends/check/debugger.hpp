// Where a debugger can stop at a finding.
#pragma once

/// Does nothing. A breakpoint here stops at each finding, with the kernel's frames on the stack.
extern "C" [[gnu::visibility("default")]] void weft_check_finding(const char* message);
