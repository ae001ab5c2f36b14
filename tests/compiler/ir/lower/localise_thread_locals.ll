; Each thread has its own copy of a thread_local variable, which starts with the variable's constant value.
; RUN: weft-opt %s --passes=localise_thread_locals | FileCheck %s

; CHECK: [[DEPTH:%.+]] = alloca i32
; CHECK-NEXT: store i32 7, ptr [[DEPTH]]
; CHECK-NEXT: store i32 8, ptr [[DEPTH]]

@depth = internal global i32 7 #0

define void @weft_kernel(ptr %arguments) {
  store i32 8, ptr @depth
  ret void
}

attributes #0 = { "weft.thread_local" }
