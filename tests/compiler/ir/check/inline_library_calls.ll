; A small library function is inlined, and the branch for cuda goes.
; RUN: weft-opt %s --passes=inline_library_calls | FileCheck %s

; CHECK-NOT: @library
; CHECK: store i32 1, ptr %arguments
; CHECK-NOT: store

define internal void @library(ptr %p) {
  %cuda = call i1 @weft.on(i32 2, i32 0)
  br i1 %cuda, label %other, label %own
other:
  store i32 2, ptr %p
  ret void
own:
  store i32 1, ptr %p
  ret void
}

define void @weft_kernel(ptr %arguments) {
  call void @library(ptr %arguments)
  ret void
}

declare i1 @weft.on(i32, i32)
