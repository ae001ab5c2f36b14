; An invariant product leaves the loop.
; RUN: weft-opt %s --passes=hoist_from_short_loops | FileCheck %s

; CHECK: %square = mul
; CHECK: loop:

define void @weft_kernel(ptr %arguments) {
entry:
  %x = load i32, ptr %arguments
  br label %loop
loop:
  %square = mul i32 %x, %x
  call void @use(i32 %square)
  %more = call i1 @flag()
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare void @use(i32)
declare i1 @flag()
