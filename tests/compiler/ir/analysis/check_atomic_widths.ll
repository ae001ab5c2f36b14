; Metal's atomics have 32 bits.
; RUN: not weft-opt %s --passes=check_atomic_widths --profile=metal 2>&1 | FileCheck %s

; CHECK: error: it has a 64-bit atomic operation, and metal lacks int64_atomics

define void @weft_kernel(ptr %arguments) {
  %old = atomicrmw add ptr %arguments, i64 1 monotonic
  ret void
}
