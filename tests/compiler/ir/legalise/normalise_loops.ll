; A loop with two exits gets one.
; RUN: weft-opt %s --passes=normalise_loops --verify=structured | FileCheck %s

; CHECK: loop.exit.guard:

define void @weft_kernel(ptr %arguments) {
  br label %loop
loop:
  %a = call i1 @flag()
  br i1 %a, label %x, label %next
next:
  %b = call i1 @flag()
  br i1 %b, label %y, label %loop
x:
  call void @weft.barrier()
  ret void
y:
  ret void
}

declare void @weft.barrier()
declare i1 @flag()
