; A 16-bit value that leaves a loop on its way to memory gets a phi, which must be 32 bits wide.
; RUN: weft-opt %s --passes=normalise_loops | FileCheck %s --implicit-check-not='phi i16'

; CHECK: phi i32

define void @weft_kernel(ptr %arguments) {
  br label %loop
loop:
  %word = call i32 @word()
  %short = trunc i32 %word to i16
  %a = call i1 @flag()
  br i1 %a, label %x, label %next
next:
  %b = call i1 @flag()
  br i1 %b, label %y, label %loop
x:
  call void @use(i16 %short)
  ret void
y:
  ret void
}

declare i32 @word()
declare i1 @flag()
declare void @use(i16)
