; What is illegal before optimising is kept as a fact.
; RUN: weft-opt %s --passes=note_early_violations | FileCheck %s

; CHECK: !weft.EarlyViolations
; CHECK: this use of the heap

declare ptr @malloc(i64)

define void @weft_kernel(ptr %arguments) {
  %p = call ptr @malloc(i64 4)
  ret void
}
