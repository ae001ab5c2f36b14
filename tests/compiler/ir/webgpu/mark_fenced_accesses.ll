; A release orders the plain store before it, and not the one after it.
; RUN: weft-opt %s --passes=mark_fenced_accesses --profile=webgpu | FileCheck %s

; CHECK: store volatile i32 1
; CHECK: store i32 2

define void @weft_kernel(ptr %arguments) {
  store i32 1, ptr @a
  fence release
  store i32 2, ptr @b
  ret void
}

@a = external global [0 x i8] #0
@b = external global [0 x i8] #1

attributes #0 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="0" }
attributes #1 = { "weft.object"="binding" "weft.holder"="arguments" "weft.offset"="8" }
