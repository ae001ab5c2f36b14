; A short header with two ways into its loop cannot be copied.
; RUN: weft-opt %s --passes=keep_reducible | FileCheck %s

; CHECK: header:
; CHECK: call void asm sideeffect "", ""()

define void @weft_kernel(ptr %arguments) {
  br label %header
header:
  %own = call i1 @flag()
  br i1 %own, label %test, label %latch
test:
  %done = call i1 @flag()
  br i1 %done, label %end, label %latch
latch:
  br label %header
end:
  ret void
}

declare i1 @flag()
